// Finds the ways to call and return, how deep calls nest, and the pushes and pops of that stack.
#include "codegen/accumulator/survey.h"
#include "codegen/target/pattern.h"

enum {
    DEEP = 64,          // a stack in memory that holds this many return addresses has no limit
    INNER_OFFSET = -16, // of all calls but the first, which tells their return addresses apart
    RETURN_OFFSET = -32,
};

// A call, or else a push of a number that the return then goes to.
typedef struct {
    Transfer call, back;
    bool is_call;
    bool is_stacked; // in memory; else the address lies in a register or a memory of its own
} Pair;

// With any flags and registers, so that a conditional call or return fails sooner or later.
static bool run_half(Survey *s, const Pair *pair, const Transfer *half, int offset, Trial *t) {
    *t = further_trial(s, false);
    t->offset = offset;
    sharpen_trial(s, t, 0);
    return run_transfer(s, half, t) && !(pair->is_stacked && t->changes_more) &&
           (s->box.writes.count > 0) == (pair->is_stacked && half == &pair->call);
}

// Whether that many calls, and then as many returns, each go where they should.
static bool nests(Survey *s, const Pair *pair, int depth) {
    uint64_t expected[DEEP];
    Trial t = fresh_trial(s, false);
    for (int i = 0; i < depth; i++) {
        if (!run_half(s, pair, &pair->call, i ? INNER_OFFSET + i % 2 * 8 : 0, &t) ||
            t.pc != (pair->is_call ? TRIAL_DESTINATION : t.at.next))
            return false;
        expected[i] = pair->is_call ? t.at.next : TRIAL_DESTINATION;
    }
    for (int i = depth; i--;)
        if (!run_half(s, pair, &pair->back, RETURN_OFFSET, &t) || t.pc != expected[i])
            return false;
    return !t.moves_stack;
}

static bool always_returns(Survey *s, const Pair *pair) {
    for (int i = 0; i < FLOW_TRIALS; i++)
        if (!nests(s, pair, 1))
            return false;
    return true;
}

static int depth_of(Survey *s, const Pair *pair) {
    if (pair->is_stacked && nests(s, pair, DEEP))
        return ANY_DEPTH;
    int depth = 1;
    while (depth < DEEP && nests(s, pair, depth + 1))
        depth++;
    return depth;
}

// No other instruction may change the registers in which a call leaves its address, even if they
// are hidden; and so a call is not taken for a jump.
static void guard_link(Survey *s, const Pair *pair) {
    Trial t = fresh_trial(s, false);
    run_half(s, pair, &pair->call, 0, &t);
    size_t count = s->machine->registers.count;
    const uint64_t *called = arena_copy(s->box.arena, s->box.registers, sizeof *called * count);
    run_half(s, pair, &pair->back, RETURN_OFFSET, &t);
    for (size_t i = 0; i < count; i++)
        if (s->box.was_read[i] && called[i] != s->start[i] &&
            s->machine->registers.items[i]->is_hidden)
            s->is_scrap[i] = false;
}

static void keep_pair(Survey *s, const Pair *pair, uint64_t stack_step) {
    Repertoire *r = s->r;
    int depth = depth_of(s, pair);
    r->call_depth = r->call_depth ? MIN(r->call_depth, depth) : depth;
    r->return_from_call = pair->back.variant;
    r->call_step = pair->is_stacked ? stack_step : 0;
    if (!pair->is_stacked)
        guard_link(s, pair);
    if (pair->is_call)
        keep_transfer(r->arena, &r->calls, pair->call);
    else
        r->push_address = pair->call.variant;
}

static bool is_known_return(const Repertoire *r, const Variant *variant) {
    const Instruction *known = &r->return_from_call.instruction;
    return variant->instruction.form == known->form &&
           !memcmp(variant->instruction.operands, known->operands, sizeof known->operands);
}

static void survey_call(Survey *s, Pair pair, const Variants *variants) {
    const Variant *call = &pair.call.variant;
    Trial t = fresh_trial(s, false);
    if (!run_half(s, &pair, &pair.call, 0, &t) || (pair.is_stacked && !t.moves_stack))
        return;
    pair.is_call = t.pc == TRIAL_DESTINATION;
    int bits = call->instruction.form->fields.items[call->field].type->value_bits;
    if (!pair.is_call && (!pair.is_stacked || pair.call.anchor || bits < s->machine->pc_bits))
        return;
    EACH (second, *variants) {
        pair.back = (Transfer){*second};
        if (may_transfer(second) && second->field == NONE &&
            (!s->r->call_depth || is_known_return(s->r, second)) && always_returns(s, &pair)) {
            keep_pair(s, &pair, t.stack_step);
            return;
        }
    }
}

void survey_calls(Survey *s, const Variants *variants) {
    for (int is_stacked = 1; is_stacked >= 0 && !s->r->call_depth; is_stacked--)
        EACH (variant, *variants) {
            Pair pair = {{*variant, .flag = NONE, NONE}, .is_stacked = is_stacked};
            Anchor last = may_transfer(variant) ? ANCHOR_NEXT : ANCHOR_NONE;
            if (variant->field != NONE && !variant->instruction.form->skips)
                for (; pair.call.anchor <= last; pair.call.anchor++)
                    survey_call(s, pair, variants);
        }
}

// The registers that it pushes or pops, as one word of a return address, in this trial.
static unsigned stacked_registers(Survey *s, const Variant *variant, Job job) {
    const Repertoire *r = s->r;
    const IrVar *stack = &r->convention->stack_pointer->var;
    const TouchLog *log = job == JOB_PUSH ? &s->box.writes : &s->box.reads;
    Trial t = fresh_trial(s, false);
    if (!run_trial(s, variant, &t) || t.end != SANDBOX_RAN || t.changes_more || t.pc != t.at.next ||
        s->box.reads.count + s->box.writes.count != 1 || log->count != 1)
        return 0;
    uint64_t step = t.stack_step * (uint64_t)r->pointer_words;
    if (((job == JOB_PUSH ? step : -step) ^ r->call_step) & bit_mask(stack->bits))
        return 0;
    unsigned found = 0, changed = 0;
    for (int i = 0; i < r->register_count; i++) {
        found |= (unsigned)(t.after[i] == log->cells[0].value) << i;
        changed |= (unsigned)(t.after[i] != t.registers[i]) << i;
    }
    return changed & ~(job == JOB_POP ? found : 0) ? 0 : found;
}

void survey_stack(Survey *s, const Variant *variant) {
    if (variant->field != NONE || s->r->word_cells > 1 || !s->r->call_step)
        return;
    for (Job job = JOB_PUSH; job <= JOB_POP; job++) {
        unsigned registers = ~0U;
        for (int i = 0; i < FLOW_TRIALS && registers; i++)
            registers &= stacked_registers(s, variant, job);
        if (registers)
            repertoire_add(s->r, carried_action(s, variant, job, job == JOB_POP, registers));
    }
}

void survey_stack_setter(Survey *s, const Variant *variant) {
    const Convention *convention = s->r->convention;
    if (!convention->sets_stack_pointer || variant->field == NONE ||
        s->r->stack_setter.instruction.form)
        return;
    Trial t = fresh_trial(s, false);
    t.number = convention->stack_start;
    s->box.registers[convention->stack_pointer->var.index] ^= 1;
    int64_t written;
    if (!run_trial(s, variant, &t) || t.end != SANDBOX_RAN || t.reads_stack || t.moves_stack ||
        t.read || t.changes_more || t.pc != t.at.next || s->box.reads.count ||
        !field_operand_for(&variant->instruction.form->fields.items[variant->field], t.number,
                           &written))
        return;
    s->r->stack_setter = *variant;
    s->r->stack_setter.instruction.operands[variant->field] = written;
}

// It restores the flags if they come out the same, whatever they were.
void survey_interrupt_return(Survey *s) {
    Variant back = {{s->r->convention->interrupt_return}, NONE};
    if (!back.instruction.form || !back.instruction.form->semantics)
        return;
    uint64_t seed = s->seed;
    Trial trials[2];
    for (int i = 0; i < 2; i++) {
        s->seed = seed;
        trials[i] = fresh_trial(s, false);
        trials[i].flags = i ? (unsigned)bit_mask(s->r->flag_count) : 0;
        if (!run_trial(s, &back, &trials[i]))
            return;
    }
    s->r->interrupt_restores_flags = trials[0].flags_after == trials[1].flags_after;
}
