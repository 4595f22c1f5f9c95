// Asks the planner what the machine can do, and makes thunks for the pointers that it lacks.
#include "codegen/accumulator/scribe.h"

// Whether three words can go through the carry, with numbers or homes for operands.
static bool can_chain(const Repertoire *r, Job job) {
    Term home = home_term(HOME_ARGUMENTS), one = number_term(1);
    Op ops[] = {{job, home, home, job >= JOB_SHL ? one : home, .carries_out = true},
                {job, home, one, job >= JOB_SHL ? one : home, true, true},
                {job, home, home, one, .carries_in = true}};
    return can_plan(r, ops, COUNT(ops));
}

// Gives the instruction's cells in turn, or false if it cannot have that number.
static bool encode(const Variant *variant, uint64_t number, uint64_t *cells) {
    Instruction instruction = variant->instruction;
    if (variant->field != NONE) {
        if (instruction.form->fields.items[variant->field].type->anchor)
            return false;
        instruction.operands[variant->field] = number;
    }
    return instruction_encode(&instruction, (Position){0}, cells).fit == FIT_OK;
}

static uint64_t word_at(const Repertoire *r, const uint64_t *cells) {
    const IrArray *memory = &r->convention->memory->cells;
    uint64_t word = 0;
    for (int i = 0; i < r->word_cells; i++)
        word |= cells[i] << part_at(memory->order, i, r->word_cells) * memory->bits;
    return word;
}

// Finds the word of the instruction that each word of an address is added to.
static bool find_patches(const Repertoire *r, const Variant *variant, int start, Patch *patch) {
    uint64_t plain[MAX_FORM_CELLS], full[MAX_FORM_CELLS];
    uint64_t last =
        bit_mask(MAX(r->machine->pc_bits, bits_needed(r->convention->virtuals.stack_end - 1)));
    int length = variant->instruction.form->length, found = 0;
    for (int i = 0; i < r->pointer_words; i++) {
        uint64_t part = last >> i * r->word_bits & bit_mask(r->word_bits) & ~(uint64_t)2;
        if (!encode(variant, 0, plain) || !encode(variant, part << i * r->word_bits, full))
            return false;
        for (int at = 0; at + r->word_cells <= length && found == i; at++)
            if (word_at(r, full + at) - word_at(r, plain + at) == part) {
                patch->offsets[found] = start + at;
                patch->addends[found++] = word_at(r, plain + at);
            }
    }
    return found == r->pointer_words;
}

// `last` follows the variant, unless it is NULL.
static Thunk *add_thunk(Skills *skills, const Variant *variant, const Variant *last) {
    enum { FEWEST_WORDS_LEFT = 16 };
    Repertoire *r = skills->r;
    uint64_t cells[3 * MAX_FORM_CELLS] = {0};
    Thunk thunk = {0};
    if (!variant->instruction.form || !find_patches(r, variant, 0, &thunk.operand))
        return NULL;
    int length = variant->instruction.form->length;
    encode(variant, 0, cells);
    if (last && last->field != NONE && !find_patches(r, last, length, &thunk.back))
        return NULL;
    if (last && encode(last, 0, cells + length))
        length += last->instruction.form->length;
    for (int at = 0; at < length; at += r->word_cells)
        PUSH(r->arena, thunk.words, word_at(r, cells + at));
    if (r->virtual_words < thunk.words.count + FEWEST_WORDS_LEFT)
        return NULL;
    r->virtual_words -= thunk.words.count;
    thunk.address = r->convention->virtuals.first + r->virtual_words * (uint64_t)r->word_cells;
    PUSH(r->arena, skills->thunks, thunk);
    return &LAST(skills->thunks);
}

static void add_jump_thunk(Skills *skills) {
    EACH (jump, skills->r->jumps)
        if (!jump->anchor && !jump->is_by_register && add_thunk(skills, &jump->variant, NULL))
            return;
    add_thunk(skills, &skills->r->push_address, &skills->r->return_from_call);
}

// The repertoire gains the call of the thunk, as an action.
static void add_access_thunk(Skills *skills, int bits, bool is_store) {
    const Repertoire *r = skills->r;
    const Variant *last = r->call_depth ? &r->return_from_call : jump_to_any_address(r);
    EACH (item, r->actions[JOB_COPY]) {
        Action action = **item;
        Spot memory = is_store ? action.result : action.x,
             other = is_store ? action.x : action.result;
        bool is_plain = memory.kind == SPOT_MEMORY && other.kind == SPOT_REGISTER &&
                        action.mode.base == BASE_FIELD && action.mode.index == NONE &&
                        action.mode.bits == bits;
        Thunk *thunk = is_plain ? add_thunk(skills, &action.variant, last) : NULL;
        if (!thunk)
            continue;
        thunk->bits = bits;
        thunk->is_store = is_store;
        action.thunk = thunk->address;
        action.mode.base = BASE_THUNK;
        repertoire_add(skills->r, action);
        return;
    }
}

static void add_thunks(Skills *skills) {
    const Repertoire *r = skills->r;
    Term home = home_term(HOME_ARGUMENTS);
    Op jump = jump_through_callee(r);
    int cell_bits = r->convention->memory->cells.bits;
    if (r->machine->code != r->convention->memory || !call_to_any_address(r) ||
        !jump_to_any_address(r))
        return;
    for (int bits = cell_bits; bits <= r->word_bits; bits += cell_bits) {
        Term memory = through_pointer(r, HOME_POINTERS, bits);
        if (!can_plan(r, &(Op){JOB_COPY, home, memory}, 1))
            add_access_thunk(skills, bits, false);
        if (!can_plan(r, &(Op){JOB_COPY, memory, home}, 1))
            add_access_thunk(skills, bits, true);
    }
    if (!can_plan(r, &jump, 1))
        add_jump_thunk(skills);
}

Skills skills_of(Repertoire *r, SsaModule *module) {
    Term home = home_term(HOME_ARGUMENTS), ones = number_term((int64_t)bit_mask(r->word_bits));
    Term any = {TERM_NUMBER, .value = -1, .symbol = &(SsaSymbol){0}}, label = any;
    label.value = 0;
    Skills skills = {r,
                     module,
                     can_chain(r, JOB_ADD) && can_chain(r, JOB_SUB),
                     can_chain(r, JOB_SHL) && can_chain(r, JOB_SHR),
                     can_do_job(r, JOB_SUB, home, FLAG_CARRY),
                     can_do_job(r, JOB_COPY, (Term){0}, FLAG_SIGN),
                     can_do_job(r, JOB_SUB, home, FLAG_KEPT),
                     can_plan(r, &(Op){JOB_COPY, home, any}, 1)};
    skills.inverts_numbers =
        !skills.loads_any_number && !skills.chains_sums &&
        can_do_job(r, JOB_XOR, ones, FLAG_KEPT) && can_plan(r, &(Op){JOB_COPY, home, label}, 1) &&
        can_plan(r, &(Op){JOB_COPY, home, number_term((int64_t)bit_mask(r->word_bits - 1))}, 1);
    add_thunks(&skills);
    return skills;
}

const Thunk *thunk_for(const Skills *skills, int bits, bool is_store) {
    EACH (thunk, skills->thunks)
        if (thunk->bits == bits && thunk->is_store == is_store)
            return thunk;
    return NULL;
}
