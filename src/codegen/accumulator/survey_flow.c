// Finds the flags, and the ways to jump, branch, call and return.
#include "codegen/accumulator/survey.h"

enum { FLOW_TRIALS = 32, DESTINATION = 0x70, WIDEST_STATUS = 16 };

static bool may_transfer(const Variant *variant) {
    return variant->instruction.form->jumps || variant->instruction.form->skips;
}

static bool is_plain(const Survey *s, const Trial *t) {
    return t->end == SANDBOX_RAN && !t->changes_more && !s->box.request && is_idle_trial(s, t);
}

static bool leaves_memory_alone(const Survey *s, const Trial *t) {
    return !t->moves_stack && !s->box.reads.count && !s->box.writes.count;
}

static bool run_toward_destination(Survey *s, const Transfer *transfer, Trial *t) {
    const Variant *variant = &transfer->variant;
    run_trial(s, variant, t); // to learn where it lies
    t->number = DESTINATION - (transfer->anchor == ANCHOR_NONE   ? 0
                               : transfer->anchor == ANCHOR_HERE ? t->at.here
                                                                 : t->at.next);
    memcpy(s->box.registers, s->start, sizeof *s->start * s->machine->registers.count);
    s->box.written.count = s->start_written;
    return run_trial(s, variant, t) && is_plain(s, t);
}

static bool is_tracked(const Survey *s, FlagPlace place) {
    for (int i = 0; i < s->r->register_count; i++)
        if (s->indexes[i] == place.reg)
            return true;
    for (int i = 0; i < s->r->flag_count; i++)
        if (s->flags[i].reg == place.reg && s->flags[i].bit == place.bit)
            return true;
    return place.reg == s->machine->pc->var.index;
}

// Whether the variant's way turns on that bit alone, with the known flags clear.
static bool depends_on(Survey *s, const Variant *variant, FlagPlace place) {
    uint64_t ways[2];
    for (int i = 0; i < 2; i++) {
        Trial t = fresh_trial(s, false);
        memset(&t, 0, sizeof t);
        t.number = DESTINATION;
        s->box.registers[place.reg] ^= (uint64_t)i << place.bit;
        if (!run_trial(s, variant, &t) || t.end != SANDBOX_RAN || !leaves_memory_alone(s, &t))
            return false;
        ways[i] = t.pc == t.at.next;
    }
    return ways[0] != ways[1];
}

void find_flags(Survey *s, const Variants *variants) {
    size_t count = s->machine->registers.count;
    bool *was_read = NEW_ARRAY(s->box.arena, bool, count);
    EACH (variant, *variants) {
        Trial t = fresh_trial(s, false);
        t.number = DESTINATION;
        if (!may_transfer(variant) || !run_trial(s, variant, &t))
            continue;
        memcpy(was_read, s->box.was_read, count);
        for (int reg = 0; reg < (int)count; reg++) {
            int bits = s->machine->registers.items[reg]->var.bits;
            for (int bit = 0; was_read[reg] && bits <= WIDEST_STATUS && bit < bits; bit++) {
                FlagPlace place = {reg, bit};
                if (s->r->flag_count < MAX_FLAGS && !is_tracked(s, place) &&
                    depends_on(s, variant, place)) {
                    s->flags[s->r->flag_count++] = place;
                    s->is_scrap[reg] = true;
                }
            }
        }
    }
}

static bool holds(const Survey *s, const Transfer *branch, const Trial *t) {
    uint64_t value = branch->reg == NONE ? 0 : t->registers[branch->reg];
    bool truth = branch->flag != NONE                     ? t->flags >> branch->flag & 1
                 : branch->condition.meaning == FLAG_ZERO ? !value
                 : branch->condition.meaning == FLAG_SIGN ? value >> (s->r->word_bits - 1) & 1
                                                          : true;
    return truth != branch->condition.is_inverted;
}

static void keep_by_cost(Arena *arena, Transfers *list, Transfer transfer) {
    PUSH(arena, *list, transfer);
    Transfer *at = &LAST(*list);
    for (; at > list->items && at[-1].variant.cost > transfer.variant.cost; at--)
        *at = at[-1];
    *at = transfer;
}

// A skip counts as taken when it does not skip, since a jump follows it.
static bool explains(const Survey *s, const Transfer *branch, const Trial *trials) {
    for (const Trial *t = trials; t < trials + FLOW_TRIALS; t++)
        if (holds(s, branch, t) != ((t->pc != t->at.next) != branch->skips))
            return false;
    return true;
}

static void survey_branch(Survey *s, Transfer branch) {
    Repertoire *r = s->r;
    Trial trials[FLOW_TRIALS];
    for (Trial *t = trials; t < trials + FLOW_TRIALS; t++) {
        *t = fresh_trial(s, false);
        s->corner = t - trials < CORNERS ? (int)(t - trials) + 1 : 0;
        sharpen_trial(s, t, 0);
        s->corner = 0;
        if (!run_toward_destination(s, &branch, t) || !leaves_memory_alone(s, t) ||
            (t->pc != t->at.next && t->pc != DESTINATION && !branch.skips))
            return;
    }
    if (explains(s, &branch, trials) && !branch.skips)
        keep_by_cost(r->arena, &r->jumps, branch);
    for (int guess = 0; guess < 2 * (r->flag_count + 2 * r->register_count); guess++) {
        int subject = guess / 2 - r->flag_count;
        branch.flag = subject < 0 ? guess / 2 : NONE;
        branch.reg = subject < 0 ? NONE : subject / 2;
        branch.condition = (FlagUse){subject % 2 ? FLAG_SIGN : FLAG_ZERO, guess % 2};
        if (explains(s, &branch, trials))
            keep_by_cost(r->arena, &r->branches, branch);
    }
}

// Whether `second`, run in the state that the sandbox has, goes to `expected` and evens the stack.
static bool returns_to(Survey *s, const Variant *second, const Trial *first, uint64_t expected) {
    Trial t = *first;
    return second->field == NONE && run_trial(s, second, &t) && is_plain(s, &t) && !t.moves_stack &&
           !s->box.writes.count && t.pc == expected;
}

// A call, or else a push of a number that a return then goes to.
static void survey_call(Survey *s, const Transfer *call, const Variants *variants) {
    Repertoire *r = s->r;
    Trial t = fresh_trial(s, false);
    if (!run_toward_destination(s, call, &t) || !t.moves_stack)
        return;
    bool is_call = t.pc == DESTINATION;
    EACH (second, *variants) {
        bool is_known = r->return_from_call.instruction.form;
        if (!may_transfer(second) ||
            (is_known && second->instruction.form != r->return_from_call.instruction.form) ||
            !run_toward_destination(s, call, &t) ||
            !returns_to(s, second, &t, is_call ? t.at.next : DESTINATION))
            continue;
        r->return_from_call = *second;
        r->call_step = t.stack - s->start[r->convention->stack_pointer->var.index];
        const Field *field = &call->variant.instruction.form->fields.items[call->variant.field];
        if (is_call)
            keep_by_cost(r->arena, &r->calls, *call);
        else if (!call->anchor && field->type->value_bits >= s->machine->pc_bits)
            r->push_address = call->variant;
        return;
    }
}

void survey_transfers(Survey *s, const Variants *variants) {
    EACH (variant, *variants) {
        Transfer transfer = {*variant, .skips = variant->instruction.form->skips, NONE, NONE};
        if (transfer.skips && variant->field == NONE)
            survey_branch(s, transfer);
        for (; variant->field != NONE && !transfer.skips && transfer.anchor <= ANCHOR_NEXT;
             transfer.anchor++) {
            if (may_transfer(variant))
                survey_branch(s, transfer);
            if (may_transfer(variant) || !transfer.anchor)
                survey_call(s, &transfer, variants);
        }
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
    uint64_t step = (t.stack - s->start[stack->index]) * (uint64_t)r->pointer_words;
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
    for (Job job = JOB_PUSH; job <= JOB_POP && variant->field == NONE && s->r->word_cells == 1;
         job++) {
        unsigned registers = ~0U;
        for (int i = 0; i < FLOW_TRIALS && registers; i++)
            registers &= stacked_registers(s, variant, job);
        if (registers)
            repertoire_add(s->r, carried_action(s, variant, job, job == JOB_POP, registers));
    }
}
