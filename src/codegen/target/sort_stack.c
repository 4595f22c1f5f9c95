// Recognises pushes, pops, and calls and returns by the stack, and so how the stack lies.
#include "codegen/target/sorter.h"

bool is_near_stack(const IrExpr *e, int stack, int64_t *offset) {
    uint64_t inputs[INPUT_COUNT] = {0}, *sp = &inputs[INPUT_OPERANDS + stack];
    if (pattern_inputs(e) != input_set(INPUT_OPERANDS + stack))
        return false;
    *sp = TRIAL_ADDRESS;
    *offset = (int64_t)(ir_evaluate(e, inputs) - *sp);
    *sp += TRIAL_ADDRESS;
    return ir_evaluate(e, inputs) - *sp == (uint64_t)*offset;
}

// Whether the stores just fill the cells that the stack grows by. If so, sets `move->edge`.
static bool fills_stack(const Target *target, const Effects *effects, int stack, StackMove *move) {
    if (!effects->store_count)
        return false;
    int64_t low = INT64_MAX, high = INT64_MIN, offset;
    for (int i = 0; i < effects->store_count; i++) {
        const Store *store = &effects->stores[i];
        if (store->memory != &target->convention->memory->cells ||
            !is_near_stack(store->address, stack, &offset))
            return false;
        low = MIN(low, offset);
        high = MAX(high, offset + (int64_t)cells_for(target, store->value->bits));
    }
    move->edge = (uint64_t)((move->step < 0 ? low : high) - move->step);
    return high - low == (move->step < 0 ? -move->step : move->step);
}

static bool is_register(const Target *target, const Rule *rule, const IrExpr *e) {
    int operand = e && e->op == IR_VAR ? e->var->index - INPUT_OPERANDS : -1;
    return operand >= 0 && operand < rule->operand_count &&
           rule->operands[operand].accepts & target->general;
}

static void add_stack_rule(Sorter *s, Rules *list, Rule rule, StackMove move) {
    Target *target = s->target;
    // The rule sees to the stack pointer by itself.
    rule.operands[stack_operand(&rule)].is_written = false;
    StackRule added = {complete_rule(target, rule, 0), list, move};
    if (added.rule &&
        (list == &target->pushes || list == &target->calls || list == &target->indirect_calls))
        PUSH(target->arena, s->pushing, added);
    else if (added.rule)
        PUSH(target->arena, s->popping, added);
}

void sort_push_or_pop(Sorter *s, Rule rule, const Effects *effects, StackMove move) {
    Target *target = s->target;
    int stack = stack_operand(&rule);
    const IrExpr *stored = effects->stores[0].value;
    if (effects->store_count == 1 && count_written(&rule) == 1 &&
        stored->bits == target->word_bits && is_register(target, &rule, stored) &&
        fills_stack(target, effects, stack, &move)) {
        rule.value = stored;
        add_stack_rule(s, &target->pushes, rule, move);
    }
    for (int i = 0; i < rule.operand_count && !effects->store_count && count_written(&rule) == 2;
         i++) {
        const IrExpr *loaded = effects->operands[i];
        int64_t offset;
        if (loaded && loaded->op == IR_LOAD &&
            loaded->array == &target->convention->memory->cells &&
            rule.operands[i].accepts & target->general &&
            is_near_stack(loaded->operands[0], stack, &offset)) {
            rule.result = i;
            move.edge = (uint64_t)(offset - MIN(move.step, 0));
            add_stack_rule(s, &target->pops, rule, move);
        }
    }
}

void sort_stack_jump(Sorter *s, Rule rule, const Effects *effects, StackMove move) {
    int stack = stack_operand(&rule);
    bool stores_position = true;
    for (int i = 0; i < effects->store_count; i++)
        stores_position &= pattern_reads_only(effects->stores[i].value, POSITION);
    InputSet from_stack = input_set(INPUT_MEMORY) | input_set(INPUT_OPERANDS + stack);
    if (stores_position && fills_stack(s->target, effects, stack, &move)) {
        s->target->repeats_call_slots |= rule.form->has_delay_slot; // for all that we know
        if (rule.destination_operand >= 0)
            add_stack_rule(s, &s->target->calls, rule, move);
        else if (take_indirect_destination(s->target, &rule))
            add_stack_rule(s, &s->target->indirect_calls, rule, move);
    } else if (!effects->store_count && pattern_inputs(rule.destination) == from_stack) {
        rule.destination = NULL;
        add_stack_rule(s, &s->target->returns, rule, move);
    }
}

// On how the stack lies.
static int authority_of(const Target *target, const StackRule *rule) {
    if (rule->list == &target->pushes)
        return 1;
    return target->convention->link ? 0 : rule->list == &target->calls ? 3 : 2;
}

// Keeps the rules that agree with the first call, or else the first push, on how the stack lies.
void settle_stack(Sorter *s) {
    Target *target = s->target;
    bool links = target->convention->link;
    const StackRule *model = NULL;
    EACH (pushing, s->pushing)
        if (authority_of(target, pushing) > (model ? authority_of(target, model) : 0))
            model = pushing;
    int64_t word = (int64_t)cells_for(target, target->word_bits), call_step = 0;
    target->stack =
        (StackMove){model && model->move.step > 0 ? word : -word, model ? model->move.edge : 0};
    if (model && model->list != &target->pushes)
        call_step = model->move.step;
    target->return_cells = (uint64_t)(call_step < 0 ? -call_step : call_step);

    EACH (rule, s->pushing)
        if (rule->move.edge == target->stack.edge &&
            rule->move.step == (rule->list == &target->pushes ? target->stack.step : call_step))
            insert_by_cost(target->arena, rule->list, rule->rule);
    EACH (rule, s->popping)
        if (rule->list == &target->returns
                ? rule->move.step == -call_step
                : rule->move.step == -target->stack.step && rule->move.edge == target->stack.edge)
            insert_by_cost(target->arena, rule->list, rule->rule);
    if (links) {
        target->calls = s->linking_calls;
        target->indirect_calls = s->linking_indirect_calls;
        target->returns = target->indirect_jumps;
    }
}
