// Sorts a machine's forms into rules, by their effects.
#include "codegen/target/target.h"

#include "codegen/target/sorter.h"

// Of two that cost the same, the one that leaves the flags alone is the better.
static int rank_of(const Rule *rule) {
    return 2 * rule->cost + (rule->status != NULL);
}

void insert_by_cost(Arena *arena, Rules *rules, const Rule *rule) {
    PUSH(arena, *rules, rule);
    for (size_t i = rules->count - 1; i && rank_of(rules->items[i - 1]) > rank_of(rule); i--) {
        rules->items[i] = rules->items[i - 1];
        rules->items[i - 1] = rule;
    }
}

const Rule *complete_rule(Target *target, Rule rule, InputSet read) {
    const IrExpr *patterns[] = {rule.value, rule.address, rule.condition, rule.destination};
    for (size_t i = 0; i < COUNT(patterns); i++)
        read |= patterns[i] ? pattern_inputs(patterns[i]) : 0;
    for (int i = 0; i < MAX_DEMANDS && rule.demands[i].pattern; i++)
        read |= pattern_inputs(rule.demands[i].pattern);
    RegSet taken = 0;
    for (int i = rule.operand_count; i--;) { // implied registers have no choice, so they go first
        Operand *operand = &rule.operands[i];
        RegSet general = operand->accepts & target->general;
        operand->is_read = read & input_set(INPUT_OPERANDS + i);
        operand->pin = general == target->general ? REG_NONE : first_of(general & ~taken);
        if (operand->pin != REG_NONE)
            taken |= reg_set(operand->pin);
        else if (general != target->general)
            operand->accepts &= ~target->general;
        if (general && !operand->accepts)
            return NULL;
    }
    rule.cost = rule.form->length + (int)MIN(rule.form->cycles, 1000);
    return arena_copy(target->arena, &rule, sizeof rule);
}

void add_rule(Target *target, Rules *rules, Rule rule, InputSet read) {
    const Rule *completed = complete_rule(target, rule, read);
    if (completed)
        insert_by_cost(target->arena, rules, completed);
}

static bool is_operand(const IrExpr *e, int index) {
    return e->op == IR_VAR && e->var->index == INPUT_OPERANDS + index;
}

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

static bool reads_memory(const Rule *rule, const Effects *effects) {
    for (int i = 0; i < rule->operand_count; i++)
        if (effects->operands[i] && pattern_reads_memory(effects->operands[i]))
            return true;
    return false;
}

static void sort_values(Target *target, Rule rule, const Effects *effects) {
    const Convention *convention = target->convention;
    for (int i = 0; i < rule.operand_count; i++) {
        bool is_stack_pointer = rule.operands[i].accepts == reg_set(REG_SP);
        rule.result = i;
        rule.bits = is_stack_pointer ? MIN(convention->stack_pointer->var.bits, target->word_bits)
                                     : target->word_bits;
        if (!effects->operands[i] || (!is_stack_pointer && stack_operand(&rule) >= 0))
            continue;
        // A load that steps its pointer is no way to add, since the access might fault.
        if (pattern_reads_memory(effects->operands[i]) || !reads_memory(&rule, effects))
            sort_value(target, rule, effects->operands[i], effects->checks_registers);
    }
}

static void sort_store(Target *target, Rule rule, const Store *store) {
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

static void sort_setter(Target *target, Rule rule) {
    InputSet read = 0;
    for (int i = 0; rule.status && i < target->status_count; i++)
        if (rule.status->values[i] && !is_predicated(rule.status->values[i]))
            read |= pattern_inputs(rule.status->values[i]);
    if (read & ANY_OPERAND && !(read & input_set(INPUT_MEMORY)))
        add_rule(target, &target->setters, rule, read);
}

// Such as a multiplication that leaves its product in a register of its own.
static void sort_producer(Target *target, Rule rule, bool checks_registers) {
    for (rule.place = 0; rule.status && rule.place < target->status_count; rule.place++) {
        const IrExpr *e = rule.status->values[rule.place];
        rule.value = e && e->bits == target->word_bits ? pattern_recognize(target, &rule, e) : NULL;
        if (rule.value && rule.value->op >= IR_MUL && rule.value->op <= IR_SREM &&
            (!checks_registers || may_fault(&rule)))
            add_rule(target, &target->producers, rule, 0);
    }
}

static bool changes_status(const Target *target, const Status *status) {
    int cycles = target->status_of[target->machine->clock->var.index];
    for (int i = 0; i < target->status_count; i++)
        if (status->values[i] && i != cycles)
            return true;
    return false;
}

void take_effects(Target *target, Rule *rule, const Effects *effects) {
    for (int i = 0; i < rule->operand_count; i++)
        rule->operands[i].is_written = effects->operands[i] != NULL;
    if (changes_status(target, &effects->status))
        rule->status = arena_copy(target->arena, &effects->status, sizeof(Status));
    rule->devices = effects->devices;
    rule->guard = effects->guard;
}

// Finds the pointer that an access moves, if that is all else that it writes.
static void find_stride(Rule *rule, const Effects *effects) {
    if (count_written(rule) != 2 - effects->store_count ||
        !(effects->store_count || reads_memory(rule, effects)))
        return;
    for (int i = 0; i < rule->operand_count; i++) {
        const IrExpr *e = effects->operands[i];
        if (e && e->op == IR_ADD && is_operand(e->operands[0], i) &&
            e->operands[1]->op == IR_CONST) {
            rule->stepped = i;
            rule->stride = e->operands[1]->value;
        }
    }
}

static bool is_nop(const Rule *rule, const Effects *effects) {
    return !rule->operand_count && !rule->status && !effects->store_count && !effects->devices;
}

static void sort_effects(Sorter *s, Rule rule, const Effects *effects) {
    Target *target = s->target;
    take_effects(target, &rule, effects);
    int stack = stack_operand(&rule);
    StackMove move = {0};
    if (stack >= 0 && !is_near_stack(effects->operands[stack], stack, &move.step))
        move.step = 0;
    if (effects->pc) {
        sort_jump(s, rule, effects, move);
        return;
    }
    if (is_nop(&rule, effects) && rule.form->length == target->slot_length && !target->nop)
        target->nop = complete_rule(target, rule, 0);
    find_stride(&rule, effects);
    if (move.step)
        sort_push_or_pop(s, rule, effects, move);
    if (!effects->store_count)
        sort_values(target, rule, effects);
    if (stack < 0 && effects->store_count == 1)
        sort_store(target, rule, &effects->stores[0]);
    if (stack < 0 && !effects->store_count && !reads_memory(&rule, effects)) {
        if (!effects->checks_registers)
            sort_setter(target, rule);
        sort_producer(target, rule, effects->checks_registers);
    }
}

static void sort_behaviour(Sorter *s, Behaviour *behaviour) {
    if (behaviour->has_effects) {
        join_accesses(s->target, &behaviour->rule, &behaviour->effects);
        sort_effects(s, behaviour->rule, &behaviour->effects);
    }
    sort_requests(s->target, behaviour);
}

// Fixes each of the `open` fields to each of its names in turn.
static void sort_variants(Sorter *s, Rule rule, unsigned open) {
    if (!open) {
        Behaviour behaviour = behaviour_of(s->target, rule);
        sort_behaviour(s, &behaviour);
        return;
    }
    int field = __builtin_ctz(open);
    const OperandType *type = rule.form->fields.items[field].type;
    EACH (name, type->names) {
        rule.operands[field] = (Operand){.is_fixed = true, .code = (uint16_t)name->code};
        if (name == type->names.items || name->code != name[-1].code)
            sort_variants(s, rule, open & (open - 1));
    }
}

// The code with which a field names the program counter, or -1.
static int code_of_pc(const Machine *machine, const Field *field) {
    const IrArray *file = field->type->registers_with_pc;
    for (uint64_t code = 0; file && code < file->count; code++)
        if (file->variables[code] == &machine->pc->var)
            return (int)code;
    return -1;
}

// Where the program counter is one of the registers, `mov pc, r` and `add pc, pc, n` are jumps.
static void sort_uses_of_pc(Sorter *s, Rule rule, unsigned open, int field, bool names_pc) {
    if (field == (int)rule.form->fields.count) {
        if (names_pc)
            sort_variants(s, rule, open);
        return;
    }
    sort_uses_of_pc(s, rule, open, field + 1, names_pc);
    int code = code_of_pc(s->target->machine, &rule.form->fields.items[field]);
    rule.operands[field] = (Operand){.is_fixed = true, .code = (uint16_t)code};
    if (code >= 0)
        sort_uses_of_pc(s, rule, open, field + 1, true);
}

// A field of names that are no registers, such as conditions or widths, gives a rule for each.
static void sort_form(Sorter *s, const Form *form) {
    enum { MOST_VARIANT_BITS = 8 };
    Rule rule = {form, .operand_count = (int)form->fields.count, .result = -1,
                 .destination_operand = -1};
    Behaviour whole = behaviour_of(s->target, rule);
    unsigned open = 0;
    int bits = 0;
    for (int i = 0; i < rule.operand_count; i++) {
        const OperandType *type = form->fields.items[i].type;
        if (type->kind == OPERAND_NAME && !type->registers && !whole.rule.operands[i].choice) {
            open |= 1U << i;
            bits += type->value_bits;
        }
    }
    open = bits <= MOST_VARIANT_BITS ? open : 0;
    if (open)
        sort_variants(s, rule, open);
    else
        sort_behaviour(s, &whole);
    sort_uses_of_pc(s, rule, open, 0, false);
}

// Whether it might give a register or a constant as it is, as `x + 0` does.
static bool may_move(const Rule *rule) {
    IrOp op = rule->value->op;
    InputSet inputs = pattern_inputs(rule->value);
    return !(inputs & input_set(INPUT_MEMORY)) &&
           (!(inputs & (inputs - 1)) || op == IR_AND || has_zero_identity(op));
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

static void number_registers(Target *target) {
    const Convention *convention = target->convention;
    size_t count = target->machine->registers.count;
    target->reg_of = memset(NEW_ARRAY(target->arena, int, count), -1, count * sizeof(int));
    target->status_of = memset(NEW_ARRAY(target->arena, int, count), -1, count * sizeof(int));
    EACH (reg, target->machine->registers) {
        const IrVar *var = &(*reg)->var;
        if (var->is_fixed && !var->initial)
            target->reg_of[var->index] = REG_ZERO;
        else if ((*reg)->is_flag)
            status_number(target, var);
    }
    EACH (reg, convention->registers)
        target->reg_of[(*reg)->var.index] = target->register_count++;
    target->general = bit_mask(target->register_count);
    target->reg_of[convention->stack_pointer->var.index] = REG_SP;
    if (convention->link)
        target->reg_of[convention->link->var.index] = REG_LINK;
}

Target *target_analyse(Arena *arena, const Machine *machine) {
    const Convention *convention = machine->convention;
    Target *target =
        CLONE(arena, Target, arena, machine, convention,
              .word_bits = convention->registers.items[0]->var.bits, .label_register = REG_NONE);
    number_registers(target);
    target->slot_length = machine->delay_target ? machine->shortest_form : 0;
    Sorter sorter = {target};
    EACH (form, machine->forms)
        if ((*form)->semantics && (*form)->fields.count <= MAX_OPERANDS)
            sort_form(&sorter, *form);
    settle_stack(&sorter);
    settle_jumps(&sorter);
    index_values(target);
    return target;
}
