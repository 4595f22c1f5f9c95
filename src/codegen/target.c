// Sorts a machine's forms into rules, by their effects.
#include "codegen/target.h"

#include "codegen/effects.h"
#include "codegen/pattern.h"

// What the stack pointer and an instruction's address are taken to be, to see what becomes of them.
enum { TRIAL_ADDRESS = 0x40 };

static const InputSet POSITION = 1 << PARAMETER_HERE | 1 << PARAMETER_NEXT;

// A rule that moves the stack pointer. Which of them go together is settled last.
typedef struct {
    const Rule *rule;
    Rules *list;
    StackMove move;
} StackRule;

typedef struct {
    Target *target;
    VEC(StackRule) pushing, popping;
    Rules linking_calls, linking_returns;
} Sorter;

static void insert_by_cost(Arena *arena, Rules *rules, const Rule *rule) {
    PUSH(arena, *rules, rule);
    for (size_t i = rules->count - 1; i && rules->items[i - 1]->cost > rule->cost; i--) {
        rules->items[i] = rules->items[i - 1];
        rules->items[i - 1] = rule;
    }
}

// Marks the operands that the patterns read, and pins those that take only some registers.
static const Rule *complete(Target *target, Rule rule, InputSet read) {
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

static void add_rule(Target *target, Rules *rules, Rule rule, InputSet read) {
    const Rule *completed = complete(target, rule, read);
    if (completed)
        insert_by_cost(target->arena, rules, completed);
}

static int stack_operand(const Rule *rule) {
    for (int i = 0; i < rule->operand_count; i++)
        if (rule->operands[i].accepts == reg_set(REG_SP) && rule->operands[i].is_written)
            return i;
    return -1;
}

static int count_written(const Rule *rule) {
    int count = 0;
    for (int i = 0; i < rule->operand_count; i++)
        count += rule->operands[i].is_written;
    return count;
}

// Whether `e` is the stack pointer plus a constant, which goes in `*offset`.
static bool is_near_stack(const IrExpr *e, int stack, int64_t *offset) {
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
    return effects->store_count && high - low == (move->step < 0 ? -move->step : move->step);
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
    StackRule added = {complete(target, rule, 0), list, move};
    if (added.rule && (list == &target->pushes || list == &target->calls))
        PUSH(target->arena, s->pushing, added);
    else if (added.rule)
        PUSH(target->arena, s->popping, added);
}

static void sort_push_or_pop(Sorter *s, Rule rule, const Effects *effects, StackMove move) {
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

static bool is_next(const IrExpr *e) {
    return e->op == IR_VAR && e->var->index == PARAMETER_NEXT;
}

// When `pc` is not just the next address. NULL if it could go to several places.
static const IrExpr *split_jump(Arena *arena, const IrExpr *pc, const IrExpr **destination) {
    if (pc->op == IR_SELECT) {
        const IrExpr *yes = split_jump(arena, pc->operands[1], destination);
        const IrExpr *no = split_jump(arena, pc->operands[2], destination);
        return yes && no ? ir_select(arena, pc->operands[0], yes, no) : NULL;
    }
    if (is_next(pc))
        return ir_const(arena, 1, 0);
    if (*destination && !ir_equal(*destination, pc))
        return NULL;
    *destination = pc;
    return ir_const(arena, 1, 1);
}

// The operand that alone says where a direct jump goes, or -1.
static int direct_operand(const Rule *rule) {
    InputSet inputs = pattern_inputs(rule->destination) & ~POSITION;
    for (int i = 0; i < rule->operand_count; i++)
        if (inputs == input_set(INPUT_OPERANDS + i) && !rule->operands[i].accepts)
            return i;
    return -1;
}

static bool is_return_address(const Form *form, const IrExpr *e) {
    uint64_t inputs[INPUT_COUNT] = {TRIAL_ADDRESS, TRIAL_ADDRESS + (uint64_t)form->length};
    return pattern_reads_only(e, POSITION) && ir_evaluate(e, inputs) == inputs[PARAMETER_NEXT];
}

static void sort_stack_jump(Sorter *s, Rule rule, const Effects *effects, StackMove move) {
    int stack = stack_operand(&rule);
    bool stores_position = true;
    for (int i = 0; i < effects->store_count; i++)
        stores_position &= pattern_reads_only(effects->stores[i].value, POSITION);
    InputSet from_stack = input_set(INPUT_MEMORY) | input_set(INPUT_OPERANDS + stack);
    if (rule.destination_operand >= 0 && stores_position &&
        fills_stack(s->target, effects, stack, &move))
        add_stack_rule(s, &s->target->calls, rule, move);
    else if (!effects->store_count && pattern_inputs(rule.destination) == from_stack) {
        rule.destination = NULL;
        add_stack_rule(s, &s->target->returns, rule, move);
    }
}

static void sort_plain_jump(Sorter *s, Rule rule, const Effects *effects) {
    Target *target = s->target;
    RegSet link_choices = reg_set(REG_ZERO);
    for (int i = 0; i < rule.operand_count; i++)
        if (effects->operands[i]) {
            rule.result = i;
            link_choices = rule.operands[i].accepts;
        }
    if (rule.destination_operand >= 0) {
        if (link_choices & reg_set(REG_ZERO))
            add_rule(target, &target->jumps, rule, 0);
        if (link_choices & reg_set(REG_LINK) &&
            is_return_address(rule.form, effects->operands[rule.result]))
            add_rule(target, &s->linking_calls, rule, 0);
        return;
    }
    const IrExpr *to = rule.destination;
    if (to->op == IR_AND && to->operands[1]->op == IR_CONST &&
        (to->operands[1]->value | (uint64_t)(target->machine->shortest_form - 1)) ==
            bit_mask(to->bits))
        to = to->operands[0]; // it only aligns the address
    rule.destination = NULL;
    rule.result = -1;
    rule.value = pattern_widen(target, &rule, to, MIN(to->bits, target->word_bits));
    if (rule.value)
        add_rule(target, &s->linking_returns, rule, 0);
}

static void sort_jump(Sorter *s, Rule rule, const Effects *effects, StackMove move) {
    Target *target = s->target;
    const IrExpr *condition = split_jump(target->arena, effects->pc, &rule.destination);
    if (!condition || !rule.destination)
        return;
    rule.destination_operand = direct_operand(&rule);
    bool skips =
        rule.destination->op == IR_VAR && rule.destination->var->index == PARAMETER_AFTER_NEXT;
    if (pattern_inputs(condition)) {
        rule.condition = skips ? ir_unary(target->arena, IR_NOT, condition) : condition;
        rule.destination = skips ? NULL : rule.destination;
        if ((skips || rule.destination_operand >= 0) && !effects->store_count &&
            !count_written(&rule))
            add_rule(target, &target->branches, rule, 0);
    } else if (move.step && count_written(&rule) == 1) {
        sort_stack_jump(s, rule, effects, move);
    } else if (!effects->store_count && count_written(&rule) <= 1 && stack_operand(&rule) < 0) {
        sort_plain_jump(s, rule, effects);
    }
}

static bool changes_status(const Target *target, const Status *status) {
    int cycles = target->status_of[target->machine->extra_cycles->var.index];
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

// Keeps the rules that agree with the first call, or else the first push, on how the stack lies.
static void settle_stack(Sorter *s) {
    Target *target = s->target;
    bool links = target->convention->link;
    const StackRule *model = NULL;
    EACH (pushing, s->pushing)
        if (pushing->list == &target->calls ? !links && !(model && model->list == &target->calls)
                                            : !model)
            model = pushing;
    int64_t word = (int64_t)cells_for(target, target->word_bits), call_step = 0;
    target->stack =
        (StackMove){model && model->move.step > 0 ? word : -word, model ? model->move.edge : 0};
    if (model && model->list == &target->calls)
        call_step = model->move.step;
    target->return_cells = (uint64_t)(call_step < 0 ? -call_step : call_step);

    EACH (rule, s->pushing)
        if (rule->move.edge == target->stack.edge &&
            rule->move.step == (rule->list == &target->calls ? call_step : target->stack.step))
            insert_by_cost(target->arena, rule->list, rule->rule);
    EACH (rule, s->popping)
        if (rule->list == &target->returns
                ? rule->move.step == -call_step
                : rule->move.step == -target->stack.step && rule->move.edge == target->stack.edge)
            insert_by_cost(target->arena, rule->list, rule->rule);
    if (links) {
        target->calls = s->linking_calls;
        target->returns = s->linking_returns;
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
