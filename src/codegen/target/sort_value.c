// Recognises the forms that compute a value, store one, or set flags.
#include "codegen/target/sorter.h"

// If flags decide whether the result changes, makes that the rule's condition.
static const IrExpr *without_predicate(Target *target, Rule *rule, const IrExpr *e) {
    if (e->op != IR_SELECT || !pattern_reads_only(e->operands[0], ANY_STATUS))
        return e;
    for (int kept = 1; kept <= 2; kept++)
        if (is_operand(e->operands[kept], rule->result)) {
            rule->condition =
                kept == 2 ? e->operands[0] : ir_unary(target->arena, IR_NOT, e->operands[0]);
            return e->operands[3 - kept];
        }
    return e;
}

// The greatest part of `e` that is a test of flags alone; or NULL.
static const IrExpr *test_of_flags(const IrExpr *e) {
    InputSet inputs = pattern_inputs(e);
    if (e->bits == 1 && inputs && !(inputs & ~ANY_STATUS))
        return e;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (pattern_inputs(e->operands[i]) & ANY_STATUS)
            return test_of_flags(e->operands[i]);
    return NULL;
}

// An addition that traps on overflow is not ours, but these fault only where our programs may.
static bool may_fault(const Rule *rule) {
    IrOp op = rule->value->op;
    return ir_is_division(op) || ir_is_shift(op) || stack_operand(rule) >= 0 ||
           pattern_reads_memory(rule->value);
}

static void sort_value(Target *target, Rule rule, const IrExpr *e, bool checks_registers) {
    rule.written = e;
    e = without_predicate(target, &rule, e);
    InputSet inputs = pattern_inputs(e);
    if (inputs & ~(ANY_OPERAND | input_set(INPUT_MEMORY) | (rule.condition ? 0 : ANY_STATUS)))
        return;
    const IrExpr *plain = inputs & ANY_STATUS ? NULL : pattern_recognize(target, &rule, e);
    rule.value = plain ? plain : pattern_widen(target, &rule, e, rule.bits);
    if (!rule.value || (checks_registers && !may_fault(&rule)))
        return;
    if (rule.condition) {
        add_rule(target, &target->conditionals, rule, 0);
    } else if (inputs & ANY_STATUS) {
        rule.condition = test_of_flags(rule.value);
        if (rule.value->op == IR_VAR && !target->fetchers[rule.value->var->index - INPUT_STATUS])
            target->fetchers[rule.value->var->index - INPUT_STATUS] =
                complete_rule(target, rule, 0);
        if (rule.condition)
            add_rule(target, &target->flag_readers, rule, 0);
    } else {
        add_rule(target, &target->values, rule, 0);
        if (rule.stride)
            add_rule(target, &target->steppers, rule, 0);
    }
}

bool effects_read_memory(const Rule *rule, const Effects *effects) {
    for (int i = 0; i < rule->operand_count; i++)
        if (effects->operands[i] && pattern_reads_memory(effects->operands[i]))
            return true;
    return false;
}

void sort_values(Target *target, Rule rule, const Effects *effects) {
    const Convention *convention = target->convention;
    for (int i = 0; i < rule.operand_count; i++) {
        bool is_stack_pointer = rule.operands[i].accepts == reg_set(REG_SP);
        rule.result = i;
        rule.bits = is_stack_pointer ? MIN(convention->stack_pointer->var.bits, target->word_bits)
                                     : target->word_bits;
        if (!effects->operands[i] || (!is_stack_pointer && stack_operand(&rule) >= 0))
            continue;
        // A load that steps its pointer is no way to add, since the access might fault.
        if (pattern_reads_memory(effects->operands[i]) || !effects_read_memory(&rule, effects))
            sort_value(target, rule, effects->operands[i], effects->checks_registers);
    }
}

void sort_store(Target *target, Rule rule, const Store *store) {
    rule.bits = store->value->bits;
    if (store->memory != &target->convention->memory->cells || rule.bits > target->word_bits)
        return;
    rule.value = pattern_widen(target, &rule, store->value, rule.bits);
    rule.address = pattern_address(target, &rule, store->address, rule.bits);
    if (!rule.value || !rule.address)
        return;
    add_rule(target, &target->stores, rule, 0);
    if (rule.stride)
        add_rule(target, &target->steppers, rule, 0);
}

static bool is_predicated(const IrExpr *e) {
    return e->op == IR_SELECT && pattern_reads_only(e->operands[0], ANY_STATUS);
}

void sort_setter(Target *target, Rule rule) {
    InputSet read = 0;
    for (int i = 0; rule.status && i < target->status_count; i++)
        if (rule.status->values[i] && !is_predicated(rule.status->values[i]))
            read |= pattern_inputs(rule.status->values[i]);
    if (read & ANY_OPERAND && !(read & input_set(INPUT_MEMORY)))
        add_rule(target, &target->setters, rule, read);
}

// Such as a multiplication that leaves its product in a register of its own.
void sort_producer(Target *target, Rule rule, bool checks_registers) {
    for (rule.place = 0; rule.status && rule.place < target->status_count; rule.place++) {
        const IrExpr *e = rule.status->values[rule.place];
        rule.value = e && e->bits == target->word_bits ? pattern_recognize(target, &rule, e) : NULL;
        if (rule.value && rule.value->op >= IR_MUL && rule.value->op <= IR_SREM &&
            (!checks_registers || may_fault(&rule)))
            add_rule(target, &target->producers, rule, 0);
    }
}

// Whether it might give a register or a constant as it is, as `x + 0` does.
static bool may_move(const Rule *rule) {
    IrOp op = rule->value->op;
    InputSet inputs = pattern_inputs(rule->value);
    return !(inputs & input_set(INPUT_MEMORY)) &&
           (!(inputs & (inputs - 1)) || op == IR_AND || has_zero_identity(op));
}

// Makes `x - y` or `x ^ y` a way to clear a register, by naming that for every operand.
static bool make_clearing(const Target *target, Rule *rule) {
    const IrExpr *e = rule->value;
    if ((e->op != IR_SUB && e->op != IR_XOR) || e->operands[0]->op != IR_VAR ||
        e->operands[1]->op != IR_VAR || form_has_exceptions(rule->form))
        return false;
    for (int i = 0; i < rule->operand_count; i++) {
        Operand *operand = &rule->operands[i];
        if (!operand->choice || operand->pin != REG_NONE ||
            (i != rule->result && operand->is_written) ||
            rule->operands[rule->result].accepts & ~operand->accepts)
            return false;
        if (i != rule->result)
            *operand =
                (Operand){.choice = operand->choice, .is_fixed = true, .repeats_result = true};
    }
    rule->value = ir_const(target->arena, target->word_bits, 0);
    return true;
}

// For a machine on which no instruction loads a number.
static void add_clearing(Target *target) {
    EACH (rule, target->values) {
        bool has_zero = false;
        for (int i = 0; i < (*rule)->operand_count; i++)
            has_zero |= ((*rule)->operands[i].accepts & reg_set(REG_ZERO)) != 0;
        if (has_zero || pattern_reads_only((*rule)->value, ANY_OPERAND & ~register_inputs(*rule)))
            return;
    }
    EACH (item, target->values) {
        Rule rule = **item;
        if (make_clearing(target, &rule)) {
            add_rule(target, &target->values, rule, 0);
            return;
        }
    }
}

static void index_values(Target *target) {
    EACH (rule, target->values) {
        IrOp op = (*rule)->value->op;
        if (op > IR_VAR)
            PUSH(target->arena, target->values_for[op], *rule);
        if (op == IR_SUB)
            PUSH(target->arena, target->values_for[IR_ADD], *rule);
        if (may_move(*rule))
            PUSH(target->arena, target->values_for[IR_VAR], *rule);
    }
}

void index_rules(Target *target) {
    add_clearing(target);
    index_values(target);
}
