// Tries every variant of every form, and sorts what it finds.
#include "codegen/accumulator/survey.h"

#include "codegen/target/pattern.h"

enum { MOST_VARIANTS = 1024, SKIPPED_CELLS = 2 };

static uint64_t tame_cell(const Sandbox *box, uint64_t address) {
    const Survey *s = box->context;
    uint64_t seed = s->salt + address;
    return (s->tame_cell + random_next(&seed) % 4 * 2) & bit_mask(box->watched->bits);
}

static uint64_t tame_value(Survey *s, int bits) {
    uint64_t value = 0;
    for (int low = 0; low < bits; low += s->box.watched->bits)
        value |= tame_cell(&s->box, random_next(&s->seed)) << low;
    return value & bit_mask(bits);
}

Trial fresh_trial(Survey *s, bool has_addresses) {
    memcpy(s->box.registers, s->start, sizeof *s->start * s->machine->registers.count);
    s->box.written.count = s->start_written;
    s->salt = random_next(&s->seed);
    return further_trial(s, has_addresses);
}

Trial further_trial(Survey *s, bool has_addresses) {
    Trial t = {.flags = (unsigned)(random_next(&s->seed) & bit_mask(s->r->flag_count))};
    for (int i = 0; i < s->r->register_count; i++)
        t.registers[i] = has_addresses || s->r->register_bits[i] > s->r->word_bits
                             ? tame_value(s, s->r->register_bits[i])
                             : 2 + random_next(&s->seed) % 16 * 2;
    return t;
}

uint64_t edge_value(Survey *s, const Trial *t) {
    uint64_t ones = bit_mask(s->r->word_bits), any = random_next(&s->seed), twin = t->registers[0];
    uint64_t edges[] = {0,        1,         ones, ones / 2, ones / 2 + 1, any,
                        any >> 8, any >> 16, twin, twin,     -twin,        ~twin};
    return edges[s->corner ? (size_t)s->corner - 1 : random_next(&s->seed) % COUNT(edges)] & ones;
}

void sharpen_trial(Survey *s, Trial *t, unsigned kept_registers) {
    for (int i = 0; i < s->r->register_count; i++)
        if (!(kept_registers >> i & 1) && s->r->register_bits[i] == s->r->word_bits)
            t->registers[i] = edge_value(s, t);
}

static void set_state(Survey *s, const Trial *t) {
    uint64_t *registers = s->box.registers;
    for (int i = 0; i < s->r->register_count; i++)
        registers[s->indexes[i]] = t->registers[i];
    for (int i = 0; i < s->r->flag_count; i++) {
        FlagPlace flag = s->flags[i];
        registers[flag.reg] &= ~((uint64_t)1 << flag.bit);
        registers[flag.reg] |= (uint64_t)(t->flags >> i & 1) << flag.bit;
    }
}

static void read_state(const Survey *s, Trial *t) {
    const Sandbox *box = &s->box;
    const Register *stack = s->r->convention->stack_pointer;
    t->read = t->flags_read = t->flags_after = 0;
    for (int i = 0; i < s->r->register_count; i++) {
        t->after[i] = box->registers[s->indexes[i]];
        t->read |= (unsigned)box->was_read[s->indexes[i]] << i;
    }
    for (int i = 0; i < s->r->flag_count; i++) {
        t->flags_after |= (unsigned)(box->registers[s->flags[i].reg] >> s->flags[i].bit & 1) << i;
        t->flags_read |= (unsigned)box->was_read[s->flags[i].reg] << i;
    }
    t->pc = box->registers[s->machine->pc->var.index];
    t->stack_step = stack ? box->registers[stack->var.index] - s->start[stack->var.index] : 0;
    t->moves_stack = t->stack_step;
    t->reads_stack = stack && box->was_read[stack->var.index];
    t->changes_more = false;
    for (size_t i = 0; i < s->machine->registers.count; i++)
        t->changes_more |= !s->is_scrap[i] && box->registers[i] != s->start[i];
    for (size_t i = s->start_written; i < box->written.count; i++)
        t->changes_more |= box->written.items[i].memory != box->watched;
}

bool run_trial(Survey *s, const Variant *variant, Trial *t) {
    Instruction instruction = variant->instruction;
    const Form *form = instruction.form;
    uint64_t cells[MAX_FORM_CELLS];
    t->at = position_at(s->machine, TRIAL_ADDRESS + t->offset, form->length);
    if (variant->field != NONE) {
        const Field *field = &form->fields.items[variant->field];
        int64_t written = (int64_t)t->number;
        if (!field->type->anchor &&
            !field_operand_for(field, t->number & bit_mask(field->type->value_bits), &written))
            return false;
        instruction.operands[variant->field] = written;
    }
    if (instruction_encode(&instruction, t->at, cells).fit != FIT_OK)
        return false;
    set_state(s, t);
    t->end = sandbox_execute(&s->box, &instruction, t->at, t->at.next + SKIPPED_CELLS);
    read_state(s, t);
    return true;
}

Action carried_action(const Survey *s, const Variant *variant, Job job, bool fills,
                      unsigned registers) {
    Action action = {*variant, .job = job, .mode = {BASE_FIELD, NONE, NONE, NONE}, .carry = NONE};
    if (registers)
        *(fills ? &action.result : &action.x) =
            (Spot){SPOT_REGISTER, (uint64_t)__builtin_ctz(registers)};
    for (int flag = 0; flag < s->r->flag_count; flag++)
        action.flags[flag].meaning = FLAG_UNKNOWN;
    return action;
}

// Other registers may hold anything, unless they are hard-wired.
static bool is_ours(const Survey *s, const OperandType *type, uint64_t code) {
    const IrVar *var = type->registers ? type->registers->variables[code] : NULL;
    return !var || var->is_fixed || s->is_scrap[var->index] ||
           s->machine->registers.items[var->index] == s->r->convention->link;
}

static void add_variants(Survey *s, Variant variant, size_t field, Variants *variants) {
    const Form *form = variant.instruction.form;
    if (field == form->fields.count) {
        PUSH(s->box.arena, *variants, variant);
        return;
    }
    const OperandType *type = form->fields.items[field].type;
    if (type->kind == OPERAND_NUMBER && variant.field == NONE) {
        variant.field = (int)field;
        add_variants(s, variant, field + 1, variants);
    }
    if (type->kind != OPERAND_NAME)
        return;
    size_t first = variants->count;
    EACH (name, type->names) {
        variant.instruction.operands[field] = name->code;
        if ((name == type->names.items || name[-1].code != name->code) &&
            is_ours(s, type, name->code) && variants->count - first < MOST_VARIANTS)
            add_variants(s, variant, field + 1, variants);
    }
}

static bool is_usable(const Convention *convention, const Form *form) {
    EACH (mnemonic, convention->virtuals.avoided)
        if (text_is_any_case(text_of(form->mnemonic), *mnemonic))
            return false;
    return form->semantics && !form->has_delay_slot && form->fields.count <= MAX_OPERANDS;
}

static Variants variants_of(Survey *s) {
    enum { WHAT_COUNTS = 8 }; // times as much as the other
    Variants variants = {0};
    EACH (item, s->machine->forms) {
        const Form *form = *item;
        int cycles = (int)MIN(form->cycles, 1000);
        int cost = s->r->goal == SSA_FOR_SIZE ? WHAT_COUNTS * form->length + cycles
                                              : WHAT_COUNTS * cycles + form->length;
        if (is_usable(s->r->convention, form))
            add_variants(s, (Variant){{form}, NONE, cost}, 0, &variants);
    }
    return variants;
}

// Compiled code runs in the state that the convention's own start leaves: with paging on, say.
static void run_start(Survey *s, const Snippet *start) {
    enum { MOST_STEPS = 1 << 16 };
    uint64_t *pc = &s->box.registers[s->machine->pc->var.index], at = 0;
    for (int steps = 0; steps < MOST_STEPS && at < start->count;
         steps++, at = *pc - start->address) {
        Instruction instruction;
        int count = (int)MIN(start->count - at, MAX_FORM_CELLS);
        if (instruction_decode(s->machine, start->cells + at, count, start->address + at,
                               &instruction) != DECODED ||
            !instruction.form->semantics ||
            sandbox_execute(&s->box, &instruction,
                            position_at(s->machine, start->address + at, instruction.form->length),
                            0) != SANDBOX_RAN)
            return;
    }
}

static void prepare_state(Survey *s, const Snippet *start) {
    const Machine *machine = s->machine;
    const Convention *convention = s->r->convention;
    if (convention->stack_pointer)
        s->box.registers[convention->stack_pointer->var.index] = convention->stack_start;
    run_start(s, start);
    s->start =
        arena_copy(s->box.arena, s->box.registers, sizeof *s->start * machine->registers.count);
    s->start_written = s->box.written.count;

    int cell_bits = s->box.watched->bits;
    int pointer_cells = (bits_needed(convention->last_global) + cell_bits - 1) / cell_bits;
    s->tame_cell = (convention->first_global >> (pointer_cells - 1) * cell_bits) + 2;
    s->box.untouched = tame_cell;
    s->box.context = s;

    s->is_scrap = NEW_ARRAY(s->box.arena, bool, machine->registers.count);
    EACH (reg, machine->registers)
        s->is_scrap[(*reg)->var.index] = (*reg)->is_flag || (*reg)->is_hidden ||
                                         *reg == machine->pc || *reg == convention->stack_pointer;
    for (int i = 0; i < s->r->register_count; i++) {
        const IrVar *var = &convention->registers.items[i]->var;
        s->r->register_bits[i] = var->bits;
        s->is_scrap[s->indexes[i] = var->index] = true;
    }
}

Repertoire *repertoire_of(Arena *arena, const Machine *machine, SsaGoal goal,
                          const Snippet *start) {
    const Convention *convention = machine->convention;
    const IrArray *memory = &convention->memory->cells;
    Repertoire *r =
        CLONE(arena, Repertoire, arena, machine, convention, goal, convention->virtuals.word_bits,
              convention->virtuals.word_bits / memory->bits, pointer_words_of(machine),
              memory->order == ORDER_BIG,
              (convention->virtuals.last + 1 - convention->virtuals.first) /
                  (uint64_t)(convention->virtuals.word_bits / memory->bits),
              (int)MIN(convention->registers.count, MAX_ACCUMULATORS));
    Arena *scratch = arena_child(arena);
    Survey s = {r, machine, sandbox_new(scratch, machine, convention->memory)};
    prepare_state(&s, start);
    Variants variants = variants_of(&s);
    survey_flags(&s, &variants);
    survey_calls(&s, &variants);
    survey_branches(&s, &variants);
    EACH (variant, variants) {
        survey_job(&s, variant);
        survey_stack(&s, variant);
        survey_stack_setter(&s, variant);
    }
    EACH (variant, variants)
        survey_requests(&s, variant);
    prefer_halts_with_status(r);
    survey_branches_to_register(&s, &variants);
    survey_interrupt_return(&s);
    arena_free(scratch);
    return r;
}
