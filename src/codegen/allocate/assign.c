// One round of allocation: gives registers to the values that can have one.
#include <stdlib.h>

#include "codegen/allocate/allocator.h"
#include "codegen/allocate/occupancy.h"
#include "codegen/call/abi.h"

enum { MAX_PARTNERS = 4 };

// That a value is copied to or from, the most often first.
typedef struct {
    int count;
    Reg regs[MAX_PARTNERS];
} Partners;

typedef struct {
    Reg reg;
    float urgency;
} Candidate;

typedef struct {
    Allocator *a;
    const Abi *abi;
    Occupancy occupancy;
    Partners *partners; // by register
} Round;

static void add_partner(const Round *r, int64_t reg, int64_t partner) {
    Partners *partners = &r->partners[reg];
    if (partners->count < MAX_PARTNERS)
        partners->regs[partners->count++] = (Reg)partner;
}

// Marks what real registers and calls take, and notes the copies.
static void survey_block(Round *r, const Block *block) {
    RegSet needed = 0;
    for (size_t i = block->steps.count; i--;) {
        const Step *step = &block->steps.items[i];
        int at = position_of(&r->a->liveness, block, step);
        RegSet written = real_writes(step);
        *occupancy_at(&r->occupancy, at + 1) =
            (Claims){needed | written,
                     step->kind == STEP_CALL ? destroyed_by(r->a->compiler, step->call) : 0};
        needed = needed_before(step, needed);
        occupancy_at(&r->occupancy, at)->taken = needed | (writes_early(step) ? written : 0);
        if (step->kind == STEP_COPY) {
            add_partner(r, step->operands[0], step->operands[1]);
            add_partner(r, step->operands[1], step->operands[0]);
        }
    }
}

static void list_calls(const Round *r) {
    Allocator *a = r->a;
    a->calls = (__typeof__(a->calls)){0};
    CallSite site = {0};
    EACH (block, a->routine->blocks)
        EACH (step, (*block)->steps) {
            if (step->kind != STEP_CALL)
                continue;
            site.position = position_of(&a->liveness, *block, step) + 1;
            site.call = step->call;
            site.call->pushed = 0;
            PUSH(a->arena, a->calls, site);
            site.weight_before += (*block)->weight + a->routine->bulk;
            site.unpushable_before +=
                site.call->uses_stack || alignment_for(a->compiler, site.call) > r->abi->word;
        }
    site.position = INT32_MAX;
    PUSH(a->arena, a->calls, site);
}

static CallSite *first_call_from(const Round *r, int position) {
    size_t low = 0, high = r->a->calls.count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (r->a->calls.items[middle].position >= position)
            high = middle;
        else
            low = middle + 1;
    }
    return &r->a->calls.items[low];
}

// In moves.
static float fetch_cost(const Round *r, const Value *value) {
    return value->source == STEP_RECIPE ? (float)r->a->routine->recipes.items[value->home].count
                                        : r->abi->access_cost;
}

// What it costs to keep it in its home.
static float breaking_cost(const Round *r, Reg reg) {
    const Value *value = value_of(r->a, reg);
    const Life *life = life_of(&r->a->liveness, reg);
    float writes = value->is_steady ? -life->write_weight : life->write_weight;
    return (life->read_weight + writes) * fetch_cost(r, value);
}

typedef struct {
    Fate fate;
    float cost;
} Option;

// The best way to bring a value through calls that destroy its register.
static Option way_through_calls(const Round *r, Reg reg) {
    const Value *value = value_of(r->a, reg);
    const Life *life = life_of(&r->a->liveness, reg);
    float calls = 0, fetch = fetch_cost(r, value);
    bool can_push = r->abi->can_push && !r->a->routine->function->calls_setjmp;
    EACH (range, life->ranges) {
        const CallSite *first = first_call_from(r, range->from),
                       *end = first_call_from(r, range->to);
        calls += (float)(end->weight_before - first->weight_before);
        can_push &= end->unpushable_before == first->unpushable_before;
    }
    float stores = value->is_steady ? 0 : MIN(calls, life->write_weight);
    Option best = {stores < calls ? FATE_MIRRORED : FATE_SAVED, (stores + calls) * fetch};
    return can_push && 2 * calls <= best.cost ? (Option){FATE_PUSHED, 2 * calls} : best;
}

static Reg real_partner(const Round *r, Reg reg, RegSet among) {
    const Partners *partners = &r->partners[reg];
    for (int i = 0; i < partners->count; i++) {
        Reg real = value_of(r->a, partners->regs[i])->real;
        if (real != REG_NONE && among & reg_set(real))
            return real;
    }
    return REG_NONE;
}

// The preserved registers that nothing has made the routine save so far.
static RegSet untouched(const Round *r) {
    return r->a->routine->is_entry ? 0 : r->abi->preserved & ~r->a->used;
}

static RegSet rather(RegSet set, RegSet preferred) {
    return set & preferred ? set & preferred : set;
}

static Reg pick(const Round *r, Reg reg, RegSet free, RegSet wished) {
    free = rather(free, ~untouched(r));
    Reg real = real_partner(r, reg, free);
    const Partners *partners = &r->partners[reg];
    // What suits a partner that is still waiting may come to suit both.
    for (int i = 0; i < partners->count && real == REG_NONE; i++) {
        Reg partner = partners->regs[i];
        if (value_of(r->a, partner)->real != REG_NONE)
            continue;
        Claims during = occupancy_during(&r->occupancy, &life_of(&r->a->liveness, partner)->ranges);
        RegSet both = free & ~during.taken & ~during.destroyed & ~r->abi->preserved;
        free = rather(free, both);
        real = real_partner(r, partner, both);
    }
    return real != REG_NONE ? real : first_of(rather(rather(free, ~r->abi->preserved), ~wished));
}

static bool can_break(const Value *value) {
    return value->extent != PIECE_STEP;
}

static Fate choose_fate(const Round *r, Reg reg, RegSet free, RegSet safe) {
    const Value *value = value_of(r->a, reg);
    if (can_break(value) && breaking_cost(r, reg) < 0)
        return FATE_BROKEN;
    if (safe & ~untouched(r))
        return FATE_REGISTER;
    if (!can_break(value))
        return safe ? FATE_REGISTER : FATE_BROKEN;
    Option best = {FATE_BROKEN, breaking_cost(r, reg)};
    if (free & ~safe && !value->was_saved) {
        Option through = way_through_calls(r, reg);
        best = through.cost <= best.cost ? through : best;
    }
    // A value that is seldom needed is not worth saving a register for. It may be shared, though.
    float saving = (r->a->routine->maker->weight + r->a->routine->bulk) * r->abi->access_cost;
    return safe && saving < best.cost ? FATE_REGISTER : best.fate;
}

static void tell_calls(const Round *r, Reg reg) {
    const Value *value = value_of(r->a, reg);
    EACH (range, life_of(&r->a->liveness, reg)->ranges)
        for (CallSite *site = first_call_from(r, range->from); site->position < range->to; site++) {
            if (!(destroyed_by(r->a->compiler, site->call) & reg_set(value->real)))
                continue;
            if (value->fate == FATE_PUSHED)
                site->call->pushed |= reg_set(value->real);
            else
                PUSH(r->a->arena, site->saved, reg);
        }
}

static Outcome place(Round *r, Reg reg) {
    Allocator *a = r->a;
    Value *value = value_of(a, reg);
    const Ranges *ranges = &life_of(&a->liveness, reg)->ranges;
    Claims during = occupancy_during(&r->occupancy, ranges);
    RegSet free = a->available & ~during.taken, safe = free & ~during.destroyed;
    value->fate = choose_fate(r, reg, free, safe);
    if (value->fate == FATE_BROKEN)
        return can_break(value) ? OUTCOME_CHANGED : OUTCOME_STUCK;
    value->real = pick(r, reg, value->fate == FATE_REGISTER ? safe : free & ~safe, during.wished);
    a->used |= reg_set(value->real);
    occupancy_claim(&r->occupancy, ranges, (Claims){.taken = reg_set(value->real)});
    if (value->fate != FATE_REGISTER)
        tell_calls(r, reg);
    return value->fate <= FATE_PUSHED ? OUTCOME_PLACED : OUTCOME_CHANGED;
}

static int by_urgency(const void *first, const void *second) {
    const Candidate *a = first, *b = second;
    return a->urgency != b->urgency ? (a->urgency < b->urgency ? 1 : -1) : a->reg - b->reg;
}

// Those that have nowhere else to go come first.
static Candidate enrol(Round *r, Reg reg) {
    enum { SHORT_LIFE = 16 }; // keeps the very brief from outranking all else
    const Life *life = life_of(&r->a->liveness, reg);
    int length = SHORT_LIFE;
    EACH (range, life->ranges)
        length += range->to - range->from;
    Reg wish = real_partner(r, reg, r->a->available);
    if (wish != REG_NONE) {
        Claims during = occupancy_during(&r->occupancy, &life->ranges);
        if (!((during.taken | during.destroyed) & reg_set(wish)))
            occupancy_claim(&r->occupancy, &life->ranges, (Claims){.wished = reg_set(wish)});
    }
    float urgency = can_break(value_of(r->a, reg)) ? breaking_cost(r, reg) : 1e30F;
    return (Candidate){reg, urgency / (float)length};
}

// Urgency leaps about the routine, so in a large one each candidate would wait for memory. What
// is fetched for one tells, some turns later, what else to fetch.
enum { PREFETCH_TURNS = 4, LOOK_AHEAD = 3 * PREFETCH_TURNS };
static void prefetch_after(const Round *r, const Candidate *candidate) {
    const Liveness *liveness = &r->a->liveness;
    candidate += PREFETCH_TURNS;
    occupancy_prefetch(&r->occupancy, life_of(liveness, candidate->reg)->ranges.items->from);
    candidate += PREFETCH_TURNS;
    __builtin_prefetch(life_of(liveness, candidate->reg)->ranges.items);
    candidate += PREFETCH_TURNS;
    __builtin_prefetch(life_of(liveness, candidate->reg));
    __builtin_prefetch(value_of(r->a, candidate->reg));
    __builtin_prefetch(&r->partners[candidate->reg]);
}

Outcome assign_registers(Allocator *a) {
    const Routine *routine = a->routine;
    Round r = {a, a->compiler->abi,
               occupancy_new(a->arena, a->liveness.block_starts[routine->blocks.count]),
               NEW_ARRAY(a->arena, Partners, routine->register_end)};
    a->used = 0;
    for (Reg reg = 0; reg < routine->register_end; reg++) {
        Value *value = value_of(a, reg);
        value->fate = FATE_REGISTER;
        value->real = is_virtual(reg) ? REG_NONE : reg;
    }
    Blocks blocks = heaviest_first(a->arena, routine->blocks);
    EACH (block, blocks)
        survey_block(&r, *block);
    occupancy_sum_up(&r.occupancy);
    list_calls(&r);
    VEC(Candidate) candidates = {0};
    for (Reg reg = FIRST_VIRTUAL; reg < routine->register_end; reg++)
        if (life_of(&a->liveness, reg)->ranges.count)
            PUSH(a->arena, candidates, enrol(&r, reg));
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof(Candidate), by_urgency);
    Outcome worst = OUTCOME_PLACED;
    EACH (candidate, candidates) {
        if (&LAST(candidates) - candidate >= LOOK_AHEAD)
            prefetch_after(&r, candidate);
        Outcome outcome = place(&r, candidate->reg);
        worst = MAX(worst, outcome);
    }
    return worst;
}
