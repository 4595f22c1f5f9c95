// Builds numbers that no single instruction loads.
#include "codegen/select/select.h"
#include "codegen/target/pattern.h"

static Match load_of(Selector *s, uint64_t value) {
    return match_value(s, tree_constant(s, value), FIRST_VIRTUAL);
}

// Finds a rule's one register input and its number, which may be -1. False if it has more.
static bool find_inputs(const Rule *rule, int *reg, int *number) {
    InputSet inputs = pattern_inputs(rule->value);
    *reg = *number = -1;
    for (int i = 0; i < rule->operand_count; i++) {
        int *found = rule->operands[i].accepts ? reg : number;
        if (rule->operands[i].is_read && *found < 0) {
            *found = i;
            inputs &= ~input_set(INPUT_OPERANDS + i);
        }
    }
    return !inputs && *reg >= 0;
}

// The cheapest way for `rule` to make `value` out of a number that one instruction loads.
static Match finish_with(Selector *s, const Rule *rule, uint64_t value) {
    int reg, number, word = s->target->word_bits;
    Match best = {0};
    if (!find_inputs(rule, &reg, &number) ||
        !(rule->operands[rule->result].accepts & s->target->general))
        return best;
    const Field *field = number < 0 ? NULL : &rule->form->fields.items[number];
    int split = field ? MIN(field->type->value_bits, word - 1) : 1;
    uint64_t low = value & bit_mask(split), signed_low = (uint64_t)sign_extend(low, split);
    uint64_t starts[] = {value - low,
                         value - signed_low,
                         value & bit_mask(word - split),
                         value >> split,
                         value >> __builtin_ctzll(value | 1ULL << 63),
                         0,
                         ~value,
                         -value,
                         (uint64_t)sign_extend(value, word - split)};
    for (size_t i = 0; i < COUNT(starts); i++) {
        uint64_t inputs[INPUT_COUNT] = {0};
        uint64_t start = inputs[INPUT_OPERANDS + reg] = starts[i] & bit_mask(word);
        if (field && rule->value->op == IR_SHL && rule->value->operands[0]->op == IR_VAR)
            inputs[INPUT_OPERANDS + number] = (uint64_t)(bits_needed(value) - bits_needed(start));
        bool fits = ir_evaluate(rule->value, inputs) == value ||
                    (field && pattern_solve(rule->value, value, INPUT_OPERANDS + number, inputs));
        if (!fits || !load_of(s, start).rule)
            continue;
        uint64_t given = field ? inputs[INPUT_OPERANDS + number] : 0;
        if (field && field->type->is_signed)
            given = (uint64_t)sign_extend(given, field->type->value_bits);
        const IrExpr *trees[2] = {tree_constant(s, start), tree_constant(s, given)};
        best = cheaper(best, match_operands(s, rule, (int[2]){reg, number}, trees));
    }
    return best;
}

static bool is_easily_added(Selector *s, uint64_t value) {
    const IrExpr *sum =
        tree_operation(s, IR_ADD, tree_register(s, FIRST_VIRTUAL), tree_constant(s, value));
    Match match = match_value(s, sum, FIRST_VIRTUAL);
    return load_of(s, value).rule || match_is_single(&match);
}

// The high part, shifted, plus as many low bits as one instruction takes.
static const IrExpr *split_constant(Selector *s, uint64_t value) {
    int word = s->target->word_bits;
    if (sign_extend(value, word) < 0 && bits_needed(~value & bit_mask(word)) <= word / 2 &&
        (has_operation(s, IR_NOT) || has_operation(s, IR_SUB)))
        return has_operation(s, IR_NOT) ? tree_operation(s, IR_NOT, tree_constant(s, ~value), NULL)
                                        : tree_operation(s, IR_NEG, tree_constant(s, -value), NULL);
    for (int split = bits_needed(value) - 1; split > 0; split--) {
        uint64_t low = value & bit_mask(split);
        if (!is_easily_added(s, bit_mask(split)))
            continue;
        const IrExpr *high = tree_operation(s, IR_SHL, tree_constant(s, value >> split),
                                            tree_constant(s, (uint64_t)split));
        return low ? tree_operation(s, IR_ADD, high, tree_constant(s, low)) : high;
    }
    return NULL;
}

static const IrExpr *replacing(Selector *s, const IrExpr *tree, uint64_t kept, const IrExpr *part) {
    return tree_operation(s, IR_OR, tree_operation(s, IR_AND, tree, tree_constant(s, kept)), part);
}

int replaced_low_bits(Selector *s) {
    int bits = s->target->word_bits / 2;
    const IrExpr *reg = tree_register(s, FIRST_VIRTUAL);
    for (int is_high = 0; is_high < 2; is_high++) {
        uint64_t part = is_high ? ~bit_mask(bits) : bit_mask(bits);
        Match match =
            match_value(s, replacing(s, reg, ~part, tree_constant(s, part)), FIRST_VIRTUAL);
        if (!match_is_single(&match))
            return 0;
    }
    return bits;
}

const IrExpr *tree_of_halves(Selector *s, const IrExpr *high, const IrExpr *low, int low_bits) {
    uint64_t mask = bit_mask(low_bits);
    return replacing(s, replacing(s, s->compiler->anything, ~mask, low), mask, high);
}

static const IrExpr *constant_of_halves(Selector *s, uint64_t value) {
    int bits = replaced_low_bits(s);
    return bits ? tree_of_halves(s, tree_constant(s, value & ~bit_mask(bits)),
                                 tree_constant(s, value & bit_mask(bits)), bits)
                : NULL;
}

void expand_constant(Selector *s, uint64_t value, Reg to) {
    Match best = {0};
    const Rules *loaders = &s->target->values_for[IR_VAR];
    EACH (rule, s->target->values) {
        IrOp op = (*rule)->value->op;
        if (best.rule && best.cost <= (*rule)->cost + loaders->items[0]->cost + 1)
            break;
        if (has_zero_identity(op) || op == IR_NOT || op == IR_NEG)
            best = cheaper(best, finish_with(s, *rule, value));
    }
    if (best.rule) {
        select_match(s, &best, to);
        return;
    }
    // The shift's count may itself be a constant in a register, so it must not need splitting.
    bool is_count = value <= (uint64_t)s->target->word_bits && has_operation(s, IR_SHL);
    const IrExpr *split = constant_of_halves(s, value);
    if (!split && !is_count)
        split = split_constant(s, value);
    if (split)
        select_into(s, split, to);
    else
        report_lack(s->compiler, s->span, "loads a small number into a register");
}
