// Sorts a machine's forms into rules, by their effects.
#include "codegen/target/target.h"

#include "codegen/target/sorter.h"

void insert_by_cost(Arena *arena, Rules *rules, const Rule *rule) {
    PUSH(arena, *rules, rule);
    for (size_t i = rules->count - 1; i && rules->items[i - 1]->cost > rule->cost; i--) {
        rules->items[i] = rules->items[i - 1];
        rules->items[i - 1] = rule;
    }
}

const Rule *complete_rule(Target *target, Rule rule, InputSet read) {
    const IrExpr *patterns[] = {rule.value,
                                rule.address,
                                rule.condition,
                                rule.destination,
                                rule.demands[0].pattern,
                                rule.demands[1].pattern};
    for (size_t i = 0; i < COUNT(patterns); i++)
        read |= patterns[i] ? pattern_inputs(patterns[i]) : 0;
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

static void sort_values(Target *target, Rule rule, const Effects *effects) {
    const Convention *convention = target->convention;
    for (int i = 0; i < rule.operand_count; i++) {
        if (!effects->operands[i])
            continue;
        bool is_stack_pointer = rule.operands[i].accepts == reg_set(REG_SP);
        rule.result = i;
        rule.bits = is_stack_pointer ? MIN(convention->stack_pointer->var.bits, target->word_bits)
                                     : target->word_bits;
        rule.value = pattern_widen(target, &rule, effects->operands[i], rule.bits);
        if (rule.value && (is_stack_pointer || stack_operand(&rule) < 0))
            add_rule(target, &target->values, rule, 0);
    }
}

static void sort_store(Target *target, Rule rule, const Store *store) {
    rule.bits = store->value->bits;
    if (store->memory != &target->convention->memory->cells || rule.bits > target->word_bits)
        return;
    rule.value = pattern_widen(target, &rule, store->value, rule.bits);
    rule.address = pattern_address(target, &rule, store->address, rule.bits);
    if (rule.value && rule.address)
        add_rule(target, &target->stores, rule, 0);
}

static void sort_setter(Target *target, Rule rule, const Status *status) {
    InputSet read = 0;
    for (int i = 0; i < target->status_count; i++)
        read |= status->values[i] ? pattern_inputs(status->values[i]) : 0;
    if (!(read >> INPUT_OPERANDS & bit_mask(MAX_OPERANDS)) || read & input_set(INPUT_MEMORY))
        return;
    rule.status = arena_copy(target->arena, status, sizeof *status);
    add_rule(target, &target->setters, rule, read);
}

static bool changes_status(const Target *target, const Status *status) {
    int cycles = target->status_of[target->machine->clock->var.index];
    for (int i = 0; i < target->status_count; i++)
        if (status->values[i] && i != cycles)
            return true;
    return false;
}

static void sort_effects(Sorter *s, Rule rule, const Effects *effects) {
    Target *target = s->target;
    for (int i = 0; i < rule.operand_count; i++)
        rule.operands[i].is_written = effects->operands[i] != NULL;
    int stack = stack_operand(&rule);
    StackMove move = {0};
    if (stack >= 0 && !is_near_stack(effects->operands[stack], stack, &move.step))
        move.step = 0;
    if (effects->pc) {
        if (changes_status(target, &effects->status))
            rule.status = arena_copy(target->arena, &effects->status, sizeof(Status));
        sort_jump(s, rule, effects, move);
        return;
    }
    if (move.step)
        sort_push_or_pop(s, rule, effects, move);
    if (!effects->store_count)
        sort_values(target, rule, effects);
    if (stack < 0 && effects->store_count == 1)
        sort_store(target, rule, &effects->stores[0]);
    if (stack < 0 && !effects->store_count)
        sort_setter(target, rule, &effects->status);
}

static void sort_request(Target *target, Rule rule, const Request *request) {
    const IrStmt *statement = request->statement;
    const IrExpr *value = request->value;
    bool is_signed = statement->kind == IR_HOST && statement->service == IR_PRINT_SIGNED;
    if (value->op == IR_ZEXT && !is_signed)
        value = value->operands[0];
    rule.bits = MIN(value->bits, target->word_bits);
    rule.value = value->bits == rule.bits ? pattern_widen(target, &rule, value, rule.bits) : NULL;
    rule.prints_sign = is_signed;
    for (int i = 0; i < MAX_DEMANDS && request->demands[i].pattern; i++) {
        Demand demand = request->demands[i];
        if (demand.pattern->op == IR_ZEXT)
            demand.pattern = demand.pattern->operands[0];
        int bits = demand.pattern->bits;
        demand.pattern =
            bits > target->word_bits ? NULL : pattern_widen(target, &rule, demand.pattern, bits);
        if (!demand.pattern)
            return;
        rule.demands[i] = demand;
    }
    if (rule.value)
        add_rule(target,
                 statement->kind == IR_HALT          ? &target->halts
                 : statement->service == IR_PUT_BYTE ? &target->byte_writers
                                                     : &target->printers,
                 rule, 0);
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
    Target *target = CLONE(arena, Target, arena, machine, convention,
                           .word_bits = convention->registers.items[0]->var.bits);
    number_registers(target);
    Sorter sorter = {target};
    EACH (form, machine->forms) {
        Behaviour behaviour = behaviour_of(target, *form);
        behaviour.rule.result = behaviour.rule.destination_operand = -1;
        if (behaviour.has_effects)
            sort_effects(&sorter, behaviour.rule, &behaviour.effects);
        EACH (request, behaviour.requests)
            sort_request(target, behaviour.rule, request);
    }
    settle_stack(&sorter);
    return target;
}
