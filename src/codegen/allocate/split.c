// Adds the steps that take values to their homes and back. Within a block, uses of a broken value
// that lie close together share one piece, a run; if that fails too, each step has its own.
#include "codegen/allocate/allocator.h"

enum {
    LONGEST_GAP = 12,    // between the uses of a run, in steps
    PATIENT_ROUNDS = 10, // later ones go straight to the smallest pieces
};

typedef struct {
    Reg piece;
    int stretch;      // in which it lies; a call or a new block starts another
    const Step *last; // the start of the group that last used it
    size_t store;     // one more than the index of the step that stores it, or 0
} Run;

// Of what is written while the flags wait for a branch. It is made where that leads.
typedef struct {
    Reg whole;
    Step step;
} LateStore;

typedef VEC(LateStore) LateStores;

typedef struct {
    Allocator *a;
    Run *runs; // by register
    const CallSite *next_call;
    LateStores *late_stores; // by the block that they go on from
    int stretch;
    const Block *block;
    Steps steps;
} Splitter;

static void add(Splitter *s, Step step) {
    PUSH(s->a->arena, s->steps, step);
}

static bool is_broken(const Splitter *s, int64_t reg) {
    return value_of(s->a, reg)->fate == FATE_BROKEN;
}

static bool is_running(const Splitter *s, int64_t reg, const Step *group) {
    const Run *run = &s->runs[reg];
    bool may_run = value_of(s->a, reg)->extent < PIECE_RUN && s->a->round < PATIENT_ROUNDS;
    return run->stretch == s->stretch && group - run->last <= (may_run ? LONGEST_GAP : 0);
}

static Reg piece_for(Splitter *s, Reg reg, const Step *group, bool reads) {
    Run *run = &s->runs[reg];
    if (!is_running(s, reg, group)) {
        *run = (Run){new_value(s->a, piece_of(value_of(s->a, reg), PIECE_STEP)), s->stretch};
        if (reads)
            add(s, fetch_step(value_of(s->a, reg), run->piece, group->span));
    } else if (run->last != group) {
        value_of(s->a, run->piece)->extent = PIECE_RUN;
    }
    run->last = group;
    return run->piece;
}

static bool is_needed_at(const Splitter *s, Reg reg, int position) {
    return ranges_hold(&life_of(&s->a->liveness, reg)->ranges, position);
}

// Gives false if there is no store after `last`.
static bool add_store(Splitter *s, Reg whole, Reg from, const Step *last) {
    Step store = store_step(value_of(s->a, whole), from, last->span);
    if (!is_needed_at(s, whole, position_of(&s->a->liveness, s->block, last) + 2))
        return false;
    if (last->kind == STEP_BRANCH || last->kind == STEP_DISPATCH) {
        PUSH(s->a->arena, s->late_stores[s->block->index], (LateStore){whole, store});
        return false;
    }
    add(s, store);
    return true;
}

static void add_late_stores(Splitter *s, const Block *block) {
    if (!block->predecessors.count)
        return;
    LateStores waiting = s->late_stores[block->predecessors.items[0]->index];
    if (block->takes_status) {
        s->late_stores[block->index] = waiting;
        return;
    }
    EACH (store, waiting)
        if (is_needed_at(s, store->whole, s->a->liveness.block_starts[block->index]))
            add(s, store->step);
}

static void store_written(Splitter *s, Reg reg, const Step *last) {
    const Value *value = value_of(s->a, reg);
    if (value->fate == FATE_MIRRORED && !value->is_steady)
        add_store(s, reg, reg, last);
    if (value->fate != FATE_BROKEN)
        return;
    Run *run = &s->runs[reg];
    value_of(s->a, run->piece)->is_steady = false;
    if (run->store)
        make_idle(&s->steps.items[run->store - 1]);
    run->store = add_store(s, reg, run->piece, last) ? s->steps.count : 0;
}

// A group is a step, or several that hand on the flags, so that nothing may come between.
static void add_group(Splitter *s, const Step *first, const Step *last) {
    for (const Step *step = first; step <= last; step++) {
        EACH_OPERAND (i, step->reads)
            if (is_broken(s, step->operands[i]))
                piece_for(s, (Reg)step->operands[i], first, true);
        EACH_OPERAND (i, step->writes)
            if (is_broken(s, step->operands[i]))
                piece_for(s, (Reg)step->operands[i], first, false);
    }
    for (const Step *step = first; step <= last; step++) {
        add(s, *step);
        EACH_OPERAND (i, register_operands(step))
            if (is_broken(s, step->operands[i]))
                LAST(s->steps).operands[i] = s->runs[step->operands[i]].piece;
    }
    for (const Step *step = first; step <= last; step++)
        EACH_OPERAND (i, step->writes)
            store_written(s, (Reg)step->operands[i], last);
}

// Whether the step only moves a broken value between its register and its home.
static bool is_errand(const Splitter *s, const Step *step) {
    if (step->kind != STEP_RECIPE && step->kind != STEP_RELOAD && step->kind != STEP_SPILL)
        return false;
    const Value *value = value_of(s->a, step->operands[0]);
    return value->fate == FATE_BROKEN && step->operands[1] == value->home &&
           (step->kind == STEP_RECIPE) == (value->source == STEP_RECIPE);
}

// A copy from a home, or to one, needs no register between.
static bool try_direct_copy(Splitter *s, const Step *copy) {
    Reg to = (Reg)copy->operands[0], from = (Reg)copy->operands[1];
    if (is_broken(s, from) && !is_broken(s, to) && !is_running(s, from, copy)) {
        add(s, fetch_step(value_of(s->a, from), to, copy->span));
        store_written(s, to, copy);
        return true;
    }
    const Step *next = copy + 1;
    bool is_changed_next =
        next < s->block->steps.items + s->block->steps.count && next->reads & next->writes;
    if (!is_broken(s, to) || is_broken(s, from) || is_changed_next)
        return false;
    s->runs[to].stretch = 0;
    add(s, store_step(value_of(s->a, to), from, copy->span));
    return true;
}

static void add_call(Splitter *s, const Step *step) {
    const CallSite *site = s->next_call++;
    EACH (reg, site->saved) {
        const Value *value = value_of(s->a, *reg);
        if (value->fate == FATE_SAVED && !value->is_steady)
            add(s, store_step(value, *reg, step->span));
    }
    add_group(s, step, step);
    EACH (reg, site->saved)
        add(s, fetch_step(value_of(s->a, *reg), *reg, step->span));
    s->stretch++;
}

static void split_block(Splitter *s, Block *block, const Borders *borders) {
    s->block = block;
    s->stretch++;
    s->steps.count = 0;
    add_late_stores(s, block);
    EACH (step, borders->head)
        add(s, *step);
    EACH (step, block->steps) {
        const Step *first = step;
        while (step->holds_status && step < &LAST(block->steps))
            step++;
        if (step->kind == STEP_CALL)
            add_call(s, step);
        else if (step != first ||
                 !(is_errand(s, step) || (step->kind == STEP_COPY && try_direct_copy(s, step))))
            add_group(s, first, step);
    }
    EACH (step, borders->tail)
        add(s, *step);
    block->steps.count = 0;
    RESERVE(s->a->routine->arena, block->steps, s->steps.count);
    EACH (step, s->steps)
        if (!is_idle(step))
            block->steps.items[block->steps.count++] = *step;
}

void split_values(Allocator *a) {
    EACH (value, a->values) {
        value->was_saved |= value->fate == FATE_SAVED || value->fate == FATE_MIRRORED;
        if (value->fate > FATE_PUSHED && !value->has_home) {
            value->has_home = true;
            value->source = STEP_RELOAD;
            value->home = a->home_count++;
        }
    }
    Splitter s = {a, NEW_ARRAY(a->arena, Run, a->values.count), a->calls.items,
                  NEW_ARRAY(a->arena, LateStores, a->routine->blocks.count)};
    const Borders *borders = a->round < PATIENT_ROUNDS
                                 ? make_loop_pieces(a)
                                 : NEW_ARRAY(a->arena, Borders, a->routine->blocks.count);
    EACH (block, a->routine->blocks)
        split_block(&s, *block, &borders[(*block)->index]);
}
