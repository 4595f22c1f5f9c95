// Strength reduction. What a loop computes
// as a multiple of one, plus invariants, can be a counter of its own. If that leaves the first only
// to end the loop, one of the others does that too, or else it counts down to zero.
#include "ir/opt/linear.h"

enum { MOST_FAMILIES = 12 };

// Values that differ only in their addresses and offsets, and can share a counter.
typedef struct {
    const Linear *shape;
    SsaValues members;
    const Linear *plain; // a member that is used as more than an address, or NULL
    int cost;            // in each round, doubled
    uint64_t offset;     // that its counter has
    SsaValue *next;      // its counter, after the step
} Family;

typedef struct {
    const Optimizer *o;
    const Loops *loops;
    Loop *loop;
    Linears linears;
    int way_in;     // which predecessor of the header the preheader is
    SsaValue *test; // of equality, with an invariant, that ends the loop at its latch; or NULL
    int tested_side;
} Reducer;

static SsaValue *stepped(const Reducer *r, const SsaValue *counter) {
    return counter->operands[!r->way_in];
}

static void find_exit_test(Reducer *r) {
    const SsaBlock *latch = r->loop->latch;
    SsaValue *test = ssa_exit(latch)->kind == SSA_BRANCH ? ssa_exit(latch)->operands[0] : NULL;
    bool goes_on_if_true = latch->successors.items[0] == r->loop->header;
    r->test = NULL;
    if (!test || !ssa_is_operation(test, goes_on_if_true ? IR_NE : IR_EQ) || test->use_count > 1 ||
        loop_contains(r->loops, r->loop, latch->successors.items[goes_on_if_true]))
        return;
    for (int side = 0; side < 2; side++) {
        Linear *linear = linear_of(&r->linears, test->operands[side]);
        if (linear && linear->scale == 1 && !linear->term_count && !linear->address &&
            is_invariant(r->loops, r->loop, test->operands[!side])) {
            r->test = test;
            r->tested_side = side;
        }
    }
}

static bool is_same_shape(const Linear *a, const Linear *b) {
    bool is_same = a->scale == b->scale && a->term_count == b->term_count;
    for (int i = 0; is_same && i < a->term_count; i++)
        is_same = ssa_same(a->terms[i].value, b->terms[i].value) &&
                  a->terms[i].factor == b->terms[i].factor;
    return is_same;
}

typedef struct {
    SsaValue *counter;
    uint64_t step;
    bool ends_loop;
    Family families[MOST_FAMILIES];
    int count;
    bool is_needed; // by something that stays as it is
} Plan;

static void enrol(const Reducer *r, Plan *plan, SsaValue *value) {
    const Linear *linear = linear_of(&r->linears, value);
    int uses = value->use_count - linear->linear_uses - (value == stepped(r, plan->counter)) -
               (plan->ends_loop && value == r->test->operands[r->tested_side]);
    if (!uses)
        return;
    Family *family = plan->families;
    while (family < plan->families + plan->count && !is_same_shape(family->shape, linear))
        family++;
    if (family == plan->families + MOST_FAMILIES) {
        plan->is_needed = true;
        return;
    }
    if (family == plan->families + plan->count)
        plan->families[plan->count++] = (Family){linear, .offset = linear->offset};
    PUSH(r->o->arena, family->members, value);
    int cost = linear->cost;
    if (uses > linear->address_uses || value == plan->counter)
        family->offset = (family->plain = linear)->offset;
    else if (r->o->traits->adds_index && linear->term_count && !linear->offset)
        cost -= r->o->traits->costs[IR_ADD];
    cost *= runs_each_round(r->loops, r->loop, value->block) ? 2 : 1;
    family->cost = MAX(family->cost, cost);
}

static bool is_identity(const Family *family) {
    return family->shape->scale == 1 && !family->shape->term_count;
}

static bool can_multiply(const Reducer *r, const SsaValue *value, uint64_t factor) {
    factor &= bit_mask(value->bits);
    return value->kind == SSA_CONSTANT || r->o->traits->costs[IR_MUL] || is_power_of_two(factor) ||
           is_power_of_two(-factor & bit_mask(value->bits));
}

static bool can_start(const Reducer *r, const Plan *plan, const Family *family) {
    const Linear *shape = family->shape;
    bool can = can_multiply(r, plan->counter->operands[r->way_in], shape->scale);
    for (int i = 0; i < shape->term_count; i++)
        can &= can_multiply(r, shape->terms[i].value, shape->terms[i].factor);
    return can;
}

static SsaValue *add_product(SsaBuilder *b, SsaValue *sum, SsaValue *value, uint64_t factor) {
    uint64_t mask = bit_mask(value->bits);
    bool subtracts = !is_power_of_two(factor & mask) && is_power_of_two(-factor & mask);
    factor = (subtracts ? -factor : factor) & mask;
    SsaValue *product = is_power_of_two(factor)
                            ? ssa_with_constant(b, IR_SHL, value, (uint64_t)__builtin_ctzll(factor))
                            : ssa_with_constant(b, IR_MUL, value, factor);
    return ssa_binary(b, subtracts ? IR_SUB : IR_ADD, sum, product);
}

// The family's counter, for that value of the old one, plus `extra`.
static SsaValue *evaluate(SsaBuilder *b, const Family *family, SsaValue *counter, uint64_t extra) {
    const Linear *shape = family->shape;
    SsaValue *sum = ssa_constant(b->function, counter->bits, 0);
    for (int i = 0; i < shape->term_count; i++)
        sum = add_product(b, sum, shape->terms[i].value, shape->terms[i].factor);
    sum = add_product(b, sum, counter, shape->scale);
    if (family->plain && family->plain->address)
        sum = ssa_binary(b, IR_ADD, sum, family->plain->address);
    return ssa_with_constant(b, IR_ADD, sum, family->offset + extra);
}

static void give_counter(const Reducer *r, const Plan *plan, Family *family, SsaBuilder *before) {
    SsaFunction *function = r->o->function;
    SsaValue *start = evaluate(before, family, plan->counter->operands[r->way_in], 0);
    SsaValue *phi =
        add_loop_counter(function, r->loop, start,
                         ssa_constant(function, start->bits, family->shape->scale * plan->step));
    family->next = stepped(r, phi);
    EACH (item, family->members) {
        SsaValue *member = *item;
        const Linear *linear = linear_of(&r->linears, member);
        uint64_t distance = linear->offset - family->offset;
        bool has_address = linear->address && !(family->plain && family->plain->address);
        member->op = IR_ADD;
        member->operands[0] = phi;
        member->operands[1] = has_address
                                  ? ssa_address(function, phi->bits, linear->address->symbol,
                                                linear->address->offset + (int64_t)distance)
                                  : ssa_constant(function, phi->bits, distance);
    }
}

static void replace_test(const Reducer *r, SsaValue *next, SsaValue *end) {
    Insertion latch = opt_open(r->o->function, r->loop->latch);
    latch.exit->operands[0] = ssa_binary(&latch.b, r->test->op, next, end);
    opt_close(&latch);
}

// What takes the limit of the exit's test to the old counter's value after its last step.
static uint64_t limit_to_last(const Reducer *r, const Plan *plan) {
    return plan->step - linear_of(&r->linears, r->test->operands[r->tested_side])->offset;
}

static bool has_one_exit(const Reducer *r) {
    int exits = 0;
    for (int at = r->loop->first; at < r->loop->end && r->loop->height < 3; at++)
        EACH (next, r->loops->order[at]->successors)
            exits += !loop_contains(r->loops, r->loop, *next);
    return exits == 1 && !r->loop->has_calls;
}

// A counter with an even scale must not come to its last value early, by wrapping around.
static bool can_end_loop(const Reducer *r, const Plan *plan, const Family *family) {
    const SsaValue *start = plan->counter->operands[r->way_in];
    const SsaValue *limit = r->test->operands[!r->tested_side];
    uint64_t scale = family->shape->scale & bit_mask(start->bits);
    if (!scale || !can_multiply(r, limit, scale))
        return false;
    if (scale & 1)
        return true;
    if (start->kind == SSA_CONSTANT && limit->kind == SSA_CONSTANT) {
        uint64_t span = limit->constant + limit_to_last(r, plan) - start->constant;
        bool descends = sign_extend(plan->step, start->bits) < 0;
        uint64_t stride = (descends ? -plan->step : plan->step) & bit_mask(start->bits);
        span = (descends ? -span : span) & bit_mask(start->bits);
        return span && span % stride == 0 && span <= bit_mask(start->bits - __builtin_ctzll(scale));
    }
    // No loop runs through all of memory.
    EACH (member, family->members)
        if (linear_of(&r->linears, *member)->address_uses &&
            start->bits <= r->o->module->address_bits &&
            runs_each_round(r->loops, r->loop, (*member)->block))
            return has_one_exit(r);
    return false;
}

// Where only accesses use a counter, their offsets can make up for its ending at zero.
static void aim_at_zero(const Reducer *r, const Plan *plan, Family *family) {
    const SsaValue *limit = r->test->operands[!r->tested_side];
    if (family->plain || family->shape->term_count || limit->kind != SSA_CONSTANT)
        return;
    uint64_t offset = -family->shape->scale * (limit->constant + limit_to_last(r, plan));
    EACH (member, family->members)
        if (!opt_is_free_offset(r->o,
                                ssa_constant(r->o->function, limit->bits,
                                             linear_of(&r->linears, *member)->offset - offset)))
            return;
    family->offset = offset;
}

static void count_to_zero(const Reducer *r, const Plan *plan, SsaBuilder *before) {
    SsaValue *start = plan->counter->operands[r->way_in];
    SsaValue *last = ssa_with_constant(before, IR_ADD, r->test->operands[!r->tested_side],
                                       limit_to_last(r, plan));
    bool descends = sign_extend(plan->step, start->bits) < 0;
    SsaValue *left = descends ? ssa_binary(before, IR_SUB, start, last)
                              : ssa_binary(before, IR_SUB, last, start);
    SsaValue *step =
        ssa_constant(before->function, start->bits, descends ? plan->step : -plan->step);
    replace_test(r, stepped(r, add_loop_counter(before->function, r->loop, left, step)),
                 ssa_constant(r->o->function, start->bits, 0));
}

// The members of a family with such a member must all have its address.
static bool is_consistent(const Reducer *r, const Family *family) {
    EACH (member, family->members) {
        const SsaValue *address = linear_of(&r->linears, *member)->address;
        if (family->plain && family->plain->address &&
            (!address || !ssa_same(address, family->plain->address)))
            return false;
    }
    return true;
}

// Gives the family whose counter can end the loop, if all are better off without the old counter.
static bool can_retire(const Reducer *r, Plan *plan, Family **ender) {
    int add = 2 * r->o->traits->costs[IR_ADD], saving = add;
    if (!plan->ends_loop || plan->is_needed ||
        plan->count - 1 > MAX(0, spare_registers(r->o, r->loop)))
        return false;
    for (Family *family = plan->families; family < plan->families + plan->count; family++) {
        if ((is_identity(family) && family->plain) || !can_start(r, plan, family) ||
            !is_consistent(r, family))
            return false;
        saving += family->cost - add;
        if ((!*ender || !family->shape->term_count) && can_end_loop(r, plan, family))
            *ender = family;
    }
    return saving >= 0 && (*ender || !plan->count);
}

static bool carry_out(const Reducer *r, Plan *plan, SsaBuilder *before) {
    Family *ender = NULL;
    bool retires = can_retire(r, plan, &ender), has_changed = retires;
    if (retires && ender)
        aim_at_zero(r, plan, ender);
    for (Family *family = plan->families; family < plan->families + plan->count; family++) {
        bool pays = family->cost > 2 * r->o->traits->costs[IR_ADD] &&
                    spare_registers(r->o, r->loop) + family->shape->term_count > 0;
        if (!retires && !(pays && can_start(r, plan, family) && is_consistent(r, family)))
            continue;
        give_counter(r, plan, family, before);
        if (!family->shape->term_count && !(retires && family == ender))
            add_pressure(r->loop);
        has_changed = true;
    }
    if (retires && ender)
        replace_test(r, ender->next,
                     evaluate(before, ender, r->test->operands[!r->tested_side],
                              ender->shape->scale * limit_to_last(r, plan)));
    else if (retires)
        count_to_zero(r, plan, before);
    return has_changed;
}

static bool reduce_loop(Reducer *r) {
    enum { MOST_COUNTERS = 8 };
    r->way_in = ssa_predecessor_index(r->loop->header, r->loop->preheader);
    SsaValues linears = find_linears(&r->linears, r->loop);
    find_exit_test(r);
    bool has_changed = false;
    for (size_t i = 0; i < MIN(linears.count, MOST_COUNTERS) && linears.items[i]->kind == SSA_PHI;
         i++) {
        SsaValue *counter = linears.items[i];
        Plan plan = {counter, stepped(r, counter)->operands[1]->constant,
                     r->test &&
                         linear_of(&r->linears, r->test->operands[r->tested_side])->counter ==
                             counter};
        EACH (value, linears)
            if (linear_of(&r->linears, *value)->counter == counter)
                enrol(r, &plan, *value);
        Insertion before = opt_open(r->o->function, r->loop->preheader);
        has_changed |= plan.step && carry_out(r, &plan, &before.b);
        opt_close(&before);
    }
    return has_changed;
}

bool opt_reduce_counters(Optimizer *o) {
    if (!has_cycle(o->function) || !o->traits->costs[IR_SUB])
        return false;
    Loops loops = find_loops(o);
    measure_pressure(o, &loops);
    Reducer r = {o, &loops, .linears = new_linears(o, &loops)};
    bool has_changed = false;
    EACH (loop, loops.all)
        if ((*loop)->preheader && (*loop)->latch && !(*loop)->header->is_rare) {
            r.loop = *loop;
            has_changed |= reduce_loop(&r);
        }
    return has_changed;
}
