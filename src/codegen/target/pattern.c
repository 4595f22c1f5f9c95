#include "codegen/target/pattern.h"

InputSet pattern_inputs(const IrExpr *pattern) {
    if (pattern->op == IR_VAR)
        return input_set(pattern->var->index);
    InputSet inputs = pattern->op == IR_LOAD ? input_set(INPUT_MEMORY) : 0;
    for (int i = 0; i < ir_ops[pattern->op].operand_count; i++)
        inputs |= pattern_inputs(pattern->operands[i]);
    return inputs;
}

static bool is_of_numbers(const Rule *rule, const IrExpr *pattern) {
    return pattern_reads_only(pattern, ANY_OPERAND & ~register_inputs(rule));
}

int pattern_base(const Rule *rule, const IrExpr *pattern) {
    if (pattern->op == IR_VAR) {
        int operand = pattern->var->index - INPUT_OPERANDS;
        return operand >= 0 && operand < rule->operand_count && rule->operands[operand].accepts
                   ? operand
                   : -1;
    }
    if (pattern->op != IR_ADD && pattern->op != IR_SUB)
        return -1;
    int side = pattern->op == IR_ADD && is_of_numbers(rule, pattern->operands[0]);
    return is_of_numbers(rule, pattern->operands[!side])
               ? pattern_base(rule, pattern->operands[side])
               : -1;
}

// Whether `e` is an `and` that keeps all of the bits in `mask`.
static bool keeps(const IrExpr *e, uint64_t mask) {
    return e->op == IR_AND && e->operands[1]->op == IR_CONST && !(mask & ~e->operands[1]->value);
}

static const IrExpr *widen_load(const Target *target, const Rule *rule, const IrExpr *load,
                                bool is_signed) {
    const IrExpr *address = pattern_address(target, rule, load->operands[0], load->bits);
    if (!address || load->bits > target->word_bits ||
        load->array != &target->convention->memory->cells)
        return NULL;
    return ir_resize(target->arena, ir_load(target->arena, load->array, load->bits, address),
                     target->word_bits, is_signed);
}

// A stack pointer that is narrower than a word has zeros above.
static bool is_narrow_stack_pointer(const Target *target, const Rule *rule, const IrExpr *e,
                                    int bits) {
    return e->op == IR_VAR && bits == target->convention->stack_pointer->var.bits &&
           e->var->index >= INPUT_OPERANDS && e->var->index < INPUT_STATUS &&
           rule->operands[e->var->index - INPUT_OPERANDS].accepts == reg_set(REG_SP);
}

static const IrExpr *widen_extension(const Target *target, const Rule *rule, const IrExpr *e) {
    Arena *arena = target->arena;
    const IrExpr *narrow = e->operands[0];
    int word = target->word_bits;
    if (narrow->op == IR_LOAD)
        return widen_load(target, rule, narrow, e->op == IR_SEXT);
    if (narrow->bits == 1)
        return ir_resize(arena, narrow, word, e->op == IR_SEXT);
    const IrExpr *wide = pattern_widen(target, rule, narrow, narrow->bits);
    if (!wide || e->op == IR_SEXT)
        return wide ? ir_resize(arena, ir_resize(arena, wide, narrow->bits, false), word, true)
                    : NULL;
    if (is_narrow_stack_pointer(target, rule, wide, narrow->bits))
        return wide;
    return ir_binary(arena, IR_AND, wide, ir_const(arena, word, bit_mask(narrow->bits)));
}

// One that stays as it is can never match, unless it is made of numbers.
static const IrExpr *widen_count(const Target *target, const Rule *rule, const IrExpr *count) {
    const IrExpr *wide = NULL;
    if (count->bits <= target->word_bits && !is_of_numbers(rule, count))
        wide =
            pattern_widen(target, rule, ir_resize(target->arena, count, target->word_bits, false),
                          target->word_bits);
    return wide ? wide : count;
}

// Of an operation whose low `bits` depend only on those of its operands.
static const IrExpr *widen_operands(const Target *target, const Rule *rule, const IrExpr *e,
                                    int bits) {
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        const IrExpr *operand = e->operands[i];
        operands[i] = i && ir_is_shift(e->op)    ? widen_count(target, rule, operand)
                      : !i && e->op == IR_SELECT ? operand
                                                 : pattern_widen(target, rule, operand, bits);
        if (!operands[i])
            return NULL;
    }
    return ir_rebuild(target->arena, e, operands);
}

const IrExpr *pattern_widen(const Target *target, const Rule *rule, const IrExpr *pattern,
                            int bits) {
    const IrExpr *e = pattern, *inner = e->operands[0];
    if (is_of_numbers(rule, e))
        return ir_resize(target->arena, e, target->word_bits, false);
    if (keeps(e, bit_mask(bits)))
        return pattern_widen(target, rule, inner, bits);
    switch (e->op) {
    case IR_LOAD: return widen_load(target, rule, e, false);
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
        return inner->bits >= bits ? pattern_widen(target, rule, inner, bits)
                                   : widen_extension(target, rule, e);
    case IR_NOT:
    case IR_NEG:
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL: return widen_operands(target, rule, e, bits);
    case IR_VAR: return e->bits == target->word_bits ? e : NULL;
    default: return e->bits == target->word_bits ? widen_operands(target, rule, e, e->bits) : NULL;
    }
}

const IrExpr *pattern_address(const Target *target, const Rule *rule, const IrExpr *address,
                              int bits) {
    int address_bits = MIN(target->convention->memory->address_bits, target->word_bits);
    uint64_t cells = cells_for(target, bits);
    // Our addresses are within the memory and aligned, so masks that see to that do nothing.
    uint64_t used = bit_mask(address_bits) & (is_power_of_two(cells) ? -cells : UINT64_MAX);
    while (keeps(address, used) ||
           (address->op == IR_ZEXT && address->operands[0]->bits >= address_bits))
        address = address->operands[0];
    if (address->bits > target->word_bits && !is_of_numbers(rule, address))
        return NULL; // it would not wrap where our arithmetic does
    return pattern_widen(target, rule, address, MIN(address->bits, target->word_bits));
}

bool pattern_evaluate(const IrExpr *pattern, PatternOracle *oracle, const void *context,
                      uint64_t *value) {
    const IrExpr *e = pattern;
    if (e->op == IR_CONST)
        *value = e->value;
    if (e->op == IR_CONST || oracle(context, e, value))
        return true;
    if (e->op <= IR_LOAD)
        return false;
    uint64_t parts[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (!pattern_evaluate(e->operands[i], oracle, context, &parts[i]))
            return false;
    *value = e->op == IR_SELECT
                 ? parts[parts[0] ? 1 : 2]
                 : ir_apply(e->op, e->bits, e->operands[0]->bits, parts[0], parts[1]);
    return true;
}

// What the operand at `side` must be, if the other is `other`. It is only a guess.
static uint64_t undo(const IrExpr *e, int side, uint64_t wanted, uint64_t other) {
    int64_t signed_wanted = sign_extend(wanted, e->bits),
            signed_other = sign_extend(other, e->bits);
    switch (e->op) {
    case IR_NOT: return ~wanted;
    case IR_NEG: return -wanted;
    case IR_TRUNC: return e->operands[0]->op == IR_VAR ? wanted : (uint64_t)signed_wanted;
    case IR_ADD: return wanted - other;
    case IR_SUB: return side ? other - wanted : wanted + other;
    case IR_XOR: return wanted ^ other;
    case IR_OR: return wanted & ~other;
    case IR_MUL: return signed_other > 0 ? (uint64_t)(signed_wanted / signed_other) : wanted;
    case IR_SHL:
        return side ? (uint64_t)(bits_needed(wanted) - 1)
                    : (uint64_t)(signed_wanted >> MIN(other, 63));
    default: return wanted;
    }
}

bool pattern_solve(const IrExpr *pattern, uint64_t wanted, int input, uint64_t *inputs) {
    uint64_t guess = wanted;
    inputs[input] = 0;
    for (const IrExpr *e = pattern; e->op != IR_VAR;) {
        if (e->op == IR_CONST || e->op == IR_SELECT)
            return false;
        int side = e->operands[1] && pattern_inputs(e->operands[1]) & input_set(input);
        const IrExpr *other = e->operands[!side];
        guess = undo(e, side, guess, other ? ir_evaluate(other, inputs) : 0);
        e = e->operands[side];
        guess &= bit_mask(e->bits);
    }
    inputs[input] = guess;
    return ir_evaluate(pattern, inputs) == wanted;
}

bool field_operand_for(const Field *field, uint64_t value, int64_t *operand) {
    const OperandType *type = field->type;
    if (type->kind == OPERAND_SET || type->anchor || value > bit_mask(type->value_bits))
        return false;
    Wide as_signed = sign_extend(value, type->value_bits), recovered;
    Wide readings[2] = {type->is_signed ? as_signed : value, type->is_signed ? value : as_signed};
    for (size_t i = 0; i < COUNT(readings); i++) {
        uint64_t stored;
        *operand = (int64_t)readings[i];
        if (*operand == readings[i] &&
            field_store(field, *operand, (Position){0}, &stored) == FIT_OK)
            return type->kind == OPERAND_NUMBER ||
                   (stored == value && field_recover(field, stored, (Position){0}, &recovered));
    }
    return false;
}

bool field_stands_for(const Field *field, uint64_t word, int word_bits, uint64_t *value) {
    int bits = field->type->value_bits;
    *value = word & bit_mask(bits);
    uint64_t widened = field->type->is_signed ? (uint64_t)sign_extend(*value, bits) : *value;
    return (widened & bit_mask(word_bits)) == word &&
           field_operand_for(field, *value, &(int64_t){0});
}

bool rule_allows(const Rule *rule, const int64_t operands[MAX_OPERANDS]) {
    Instruction instruction = {rule->form};
    RegSet used = 0;
    for (int i = 0; i < (int)rule->form->fields.count; i++) {
        const Operand *operand = &rule->operands[i];
        const Field *field = &rule->form->fields.items[i];
        instruction.operands[i] = operand->is_fixed ? operand->code : operands[i];
        if (i == rule->destination_operand && !operand->is_fixed)
            field_recover(field, (uint64_t)2 << field->zero_bits, (Position){0},
                          &instruction.operands[i]);
        if (!operand->choice)
            continue;
        RegSet unused = operand->accepts & ~used ? operand->accepts & ~used : operand->accepts;
        Reg reg = operands[i] == REG_NONE ? first_of(unused) : (Reg)operands[i];
        used |= reg_set(reg);
        instruction.operands[i] = operand->choice->codes[reg];
    }
    uint64_t cells[MAX_FORM_CELLS];
    Fit fit = instruction_encode(&instruction, (Position){0}, cells).fit;
    return fit != FIT_CONDITION && fit != FIT_CARVED;
}
