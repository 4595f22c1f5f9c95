// Register allocation. Values take registers in the order of how busily they are
// used. One that finds none is saved around calls if that is all it needs, or else
// moves to the frame; then the frame code is made afresh, and we try again.
#include <stdlib.h>

#include "codegen/allocate/frame.h"
#include "codegen/allocate/occupancy.h"

enum {
    MAX_PARTNERS = 3,
    LONGEST_WISH = 512, // in positions; a longer life gains too little from one copy saved
    MAX_SHARED_SLOTS = 256,
};

typedef struct {
    int position;
    Call *call;
} CallSite;

// What lasts from one try to the next. Its positions are those of the selected steps.
typedef struct {
    Compiler *compiler;
    Routine *routine;
    Frame frame;
    Liveness liveness;
    VEC(CallSite) calls;
    int *parameter_of; // by register: the stack parameter that it is loaded from, plus 1
    VEC(Ranges) slots;
} Allocator;

typedef struct {
    Reg reg;
    double urgency;
} Candidate;

typedef struct {
    Reg real;
    int partner_count;
    Reg partners[MAX_PARTNERS]; // that it is copied to or from
} Choice;

// One try.
typedef struct {
    Allocator *allocator;
    Arena *arena;
    Liveness liveness;
    Occupancy occupancy;
    Choice *choices; // by register
} Round;

static void add_partner(Round *r, int64_t reg, int64_t partner) {
    Choice *choice = &r->choices[reg];
    if (choice->partner_count < MAX_PARTNERS)
        choice->partners[choice->partner_count++] = (Reg)partner;
}

// Marks what real registers and calls take, and notes the copies.
static void survey_block(Round *r, const Block *block) {
    RegSet needed = 0;
    for (size_t i = block->steps.count; i--;) {
        const Step *step = &block->steps.items[i];
        int at = position_of(&r->liveness, block, step);
        RegSet written = real_registers(step, step->writes);
        RegSet destroyed = step->kind == STEP_CALL ? step->call->callee->destroys : 0;
        occupancy_claim(&r->occupancy, (Range){at + 1, at + 2},
                        (Claims){needed | written, destroyed});
        needed = needed_before(step, needed);
        bool is_early = step->rule && step->rule->writes_early;
        occupancy_claim(&r->occupancy, (Range){at, at + 1},
                        (Claims){needed | (is_early ? written : 0)});
        if (step->kind == STEP_COPY) {
            add_partner(r, step->operands[0], step->operands[1]);
            add_partner(r, step->operands[1], step->operands[0]);
        }
    }
}

static void claim(Round *r, Reg reg, Claims claims) {
    EACH (range, life_of(&r->liveness, reg)->ranges)
        occupancy_claim(&r->occupancy, *range, claims);
}

static Reg pick(const Round *r, Reg reg, RegSet free, RegSet wished) {
    const Choice *choice = &r->choices[reg];
    for (int i = 0; i < choice->partner_count; i++) {
        Reg real = r->choices[choice->partners[i]].real;
        if (real != REG_NONE && free & reg_set(real))
            return real;
    }
    return first_of(free & ~wished ? free & ~wished : free);
}

static size_t first_call_from(const Allocator *a, int position) {
    size_t low = 0, high = a->calls.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (a->calls.items[middle].position >= position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

// Saves a register around the calls that it lives through, unless the frame would be cheaper.
static bool save_at_calls(Allocator *a, Reg reg) {
    const Life *life = life_of(&a->liveness, reg);
    VEC(Call *) crossed = {0};
    uint64_t weight = 0;
    EACH (range, life->ranges)
        for (size_t i = first_call_from(a, range->from);
             i < a->calls.count && a->calls.items[i].position < range->to; i++) {
            PUSH(a->routine->arena, crossed, a->calls.items[i].call);
            weight += LAST(crossed)->weight;
            if (weight > 2 * life->weight)
                return false;
        }
    EACH (call, crossed)
        PUSH(a->routine->arena, (*call)->saved, reg);
    a->frame.homes[reg].residence = SAVED_AT_CALLS;
    return true;
}

static void move_to_frame(Allocator *a, Reg reg) {
    if (a->parameter_of[reg]) {
        a->frame.homes[reg] = (Home){IN_PARAMETER, a->parameter_of[reg] - 1};
        return;
    }
    const Ranges *ranges = &life_of(&a->liveness, reg)->ranges;
    size_t slot = 0;
    while (slot < a->slots.count && ranges_overlap(&a->slots.items[slot], ranges))
        slot = slot < MAX_SHARED_SLOTS ? slot + 1 : a->slots.count;
    if (slot == a->slots.count)
        PUSH(a->routine->arena, a->slots, (Ranges){0});
    ranges_add(a->routine->arena, &a->slots.items[slot], ranges);
    a->frame.homes[reg] = (Home){IN_SLOT, (int)slot};
    a->frame.slot_count = (int)a->slots.count;
}

typedef enum { PLACED, REHOUSED, STUCK } Placement;

static Placement place(Round *r, Reg reg) {
    Allocator *a = r->allocator;
    Claims during = occupancy_during(&r->occupancy, &life_of(&r->liveness, reg)->ranges);
    RegSet free = a->compiler->target->general & ~during.taken;
    Placement placement = PLACED;
    if (free & ~during.destroyed)
        free &= ~during.destroyed;
    else if (reg >= a->frame.register_end)
        return STUCK;
    else if (free && a->frame.homes[reg].residence == IN_REGISTER && save_at_calls(a, reg))
        placement = REHOUSED; // it still takes a register, which the others must reckon with
    else {
        move_to_frame(a, reg);
        return REHOUSED;
    }
    r->choices[reg].real = pick(r, reg, free, during.wished);
    claim(r, reg, (Claims){.taken = reg_set(r->choices[reg].real)});
    return placement;
}

static int by_urgency(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    return a->urgency != b->urgency ? (a->urgency < b->urgency ? 1 : -1) : a->reg - b->reg;
}

// The frame code's own registers have nowhere else to go, so they come first.
static Candidate enrol(Round *r, Reg reg) {
    const Life *life = life_of(&r->liveness, reg);
    const Choice *choice = &r->choices[reg];
    int length = 0;
    EACH (range, life->ranges)
        length += range->to - range->from;
    if (choice->partner_count && !is_virtual(choice->partners[0]) && length <= LONGEST_WISH)
        claim(r, reg, (Claims){.wished = reg_set(choice->partners[0])});
    bool is_for_frame = reg >= r->allocator->frame.register_end;
    return (Candidate){reg, is_for_frame ? 1e18 : (double)life->weight / length};
}

// The worst that happened to any register.
static Placement place_all(Round *r) {
    const Routine *routine = r->allocator->routine;
    r->liveness = liveness_of(r->arena, routine);
    r->occupancy = occupancy_new(r->arena, r->liveness.block_starts[routine->blocks.count]);
    r->choices = NEW_ARRAY(r->arena, Choice, routine->register_end);
    EACH (block, routine->blocks)
        survey_block(r, *block);
    VEC(Candidate) candidates = {0};
    for (Reg reg = 0; reg < routine->register_end; reg++) {
        r->choices[reg].real = is_virtual(reg) ? REG_NONE : reg;
        if (is_virtual(reg) && life_of(&r->liveness, reg)->ranges.count)
            PUSH(r->arena, candidates, enrol(r, reg));
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof(Candidate), by_urgency);
    Placement worst = PLACED;
    EACH (candidate, candidates) {
        Placement placement = place(r, candidate->reg);
        worst = MAX(worst, placement);
    }
    return worst;
}

static void use_real_registers(const Round *r, Routine *routine) {
    RegSet destroys = 0;
    EACH (item, routine->blocks) {
        Steps *steps = &(*item)->steps;
        size_t kept = 0;
        EACH (step, *steps) {
            unsigned registers = step->reads | step->writes;
            EACH_OPERAND (i, registers)
                step->operands[i] = r->choices[step->operands[i]].real;
            if (is_idle(step))
                continue;
            destroys |= real_registers(step, step->writes);
            destroys |= step->kind == STEP_CALL ? step->call->callee->destroys : 0;
            steps->items[kept++] = *step;
        }
        steps->count = kept;
    }
    routine->destroys = destroys;
}

static Allocator begin_allocation(Compiler *c, Routine *routine) {
    Arena *arena = routine->arena;
    Steps *selected = NEW_ARRAY(arena, Steps, routine->blocks.count);
    Allocator a = {c,
                   routine,
                   {selected, routine->register_end, NEW_ARRAY(arena, Home, routine->register_end)},
                   liveness_of(arena, routine),
                   .parameter_of = NEW_ARRAY(arena, int, routine->register_end)};
    EACH (block, routine->blocks) {
        selected[(*block)->index] = (*block)->steps;
        EACH (step, (*block)->steps) {
            if (step->kind == STEP_CALL)
                PUSH(arena, a.calls,
                     (CallSite){position_of(&a.liveness, *block, step) + 1, step->call});
            else if (step->kind == STEP_PARAMETER)
                a.parameter_of[step->operands[0]] = (int)step->operands[1] + 1;
        }
    }
    return a;
}

void allocate_registers(Compiler *c, Routine *routine) {
    Arena *scratch = arena_child(routine->arena);
    coalesce(scratch, routine);
    Allocator a = begin_allocation(c, routine);
    for (Placement outcome = REHOUSED; outcome == REHOUSED;) {
        arena_free(scratch);
        scratch = arena_child(routine->arena);
        add_frame_code(c, scratch, routine, &a.frame);
        Round round = {&a, scratch};
        outcome = place_all(&round);
        if (outcome == PLACED)
            use_real_registers(&round, routine);
        else if (outcome == STUCK)
            report_lack(c, routine->function->symbol->span,
                        "reaches the stack with as few registers as the convention lists");
    }
}
