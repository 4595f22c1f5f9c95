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
        !(effects->store_count || effects_read_memory(rule, effects)))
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
    if (stack < 0 && !effects->store_count && !effects_read_memory(&rule, effects)) {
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

// Whether the field takes it, and semantics see it as it is written.
static bool is_plain_code(const Field *field, uint64_t code) {
    int64_t written;
    return field->type->kind == OPERAND_SET
               ? field_store(field, code, (Position){0}, &(uint64_t){0}) == FIT_OK
               : field_operand_for(field, code, &written) && (uint64_t)written == code;
}

// A small number or a set with which a branch picks its flags.
static bool is_flag_mask(const Behaviour *whole, int field) {
    enum { WIDEST_MASK = 4 };
    const IrExpr *pc = whole->has_effects ? whole->effects.pc : NULL;
    InputSet tested = pc && pc->op == IR_SELECT ? pattern_inputs(pc->operands[0]) : 0;
    return tested & ANY_STATUS && tested & input_set(INPUT_OPERANDS + field) &&
           !whole->rule.operands[field].choice &&
           whole->rule.form->fields.items[field].type->value_bits <= WIDEST_MASK;
}

// Fixes each of the `open` fields to each of its values in turn.
static void sort_variants(Sorter *s, Rule rule, unsigned open) {
    if (!open) {
        Behaviour behaviour = behaviour_of(s->target, rule);
        sort_behaviour(s, &behaviour);
        return;
    }
    int field = __builtin_ctz(open);
    const OperandType *type = rule.form->fields.items[field].type;
    if (type->kind != OPERAND_NAME) {
        for (uint64_t code = 0; code <= bit_mask(type->value_bits); code++) {
            rule.operands[field] = (Operand){.is_fixed = true, .code = (uint16_t)code};
            if (is_plain_code(&rule.form->fields.items[field], code))
                sort_variants(s, rule, open & (open - 1));
        }
        return;
    }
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
        if ((type->kind == OPERAND_NAME && !type->registers && !whole.rule.operands[i].choice) ||
            is_flag_mask(&whole, i)) {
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
    index_rules(target);
    return target;
}
