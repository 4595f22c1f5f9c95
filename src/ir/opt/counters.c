// Strength reduction. A counter is a phi that each round adds a constant to. What a loop computes
// as a multiple of one, plus invariants, can be a counter of its own. If that leaves the first only
// to end the loop, one of the others does that too, or else it counts down to zero.
#include "ir/opt/algebra.h"
#include "ir/opt/loops.h"

enum { MOST_TERMS = 3, MOST_FAMILIES = 12 };

typedef struct {
    SsaValue *value;
    uint64_t factor;
} Term;

typedef struct Family Family;

// scale * counter + terms + address + offset
typedef struct {
    SsaValue *counter;
    uint64_t scale, offset;
    Term terms[MOST_TERMS];
    int term_count;
    SsaValue *address;             // one that an access adds for nothing, or NULL
    int cost;                      // of computing it from the counter
    int linear_uses, address_uses; // by others of its kind or by the exit's test, and by accesses
} Linear;

// Values that differ only in their addresses and offsets, and can share a counter.
struct Family {
    const Linear *shape;
    SsaValues members;
    const Linear *plain; // a member that is used as more than an address, or NULL
    int cost;            // in each round, doubled
    uint64_t offset;     // that its counter has
    SsaValue *next;      // its counter, after the step
};

typedef struct {
    const Optimizer *o;
    Loops loops;
    Loop *loop;
    int value_count;
    Linear **linears; // by value; those of other loops have counters elsewhere
    int way_in;       // which predecessor of the header the preheader is
    SsaValue *test;   // of equality, with an invariant, that ends the loop at its latch; or NULL
    int tested_side;
} Reducer;

static Linear *linear_of(const Reducer *r, const SsaValue *value) {
    Linear *linear =
        ssa_is_placeless(value) || value->id >= r->value_count ? NULL : r->linears[value->id];
    return linear && linear->counter->block == r->loop->header ? linear : NULL;
}

static bool add_term(const Reducer *r, Linear *linear, SsaValue *value, uint64_t factor) {
    if (value->kind == SSA_CONSTANT) {
        linear->offset += factor * value->constant;
        return true;
    }
    if (factor == 1 && !linear->address && opt_is_free_offset(r->o, value)) {
        linear->address = value;
        return true;
    }
    if (linear->term_count == MOST_TERMS || value->kind == SSA_UNDEFINED ||
        !is_invariant(&r->loops, r->loop, value))
        return false;
    if (opt_is_address(value) && value->offset) {
        linear->offset += factor * (uint64_t)value->offset;
        value = opt_copy_value(r->o->function, value);
        value->offset = 0;
    }
    linear->terms[linear->term_count++] = (Term){value, factor};
    linear->cost += r->o->traits->costs[IR_ADD];
    return true;
}

static bool multiply(Linear *linear, uint64_t factor, int cost) {
    linear->scale *= factor;
    linear->offset *= factor;
    for (int i = 0; i < linear->term_count; i++)
        linear->terms[i].factor *= factor;
    linear->cost += cost;
    return !linear->address;
}

static bool add_linear(const Reducer *r, Linear *sum, const Linear *other, uint64_t factor) {
    int cost = sum->cost + other->cost + r->o->traits->costs[IR_ADD];
    bool fits = sum->counter == other->counter &&
                (!other->address || add_term(r, sum, other->address, factor));
    for (int i = 0; fits && i < other->term_count; i++)
        fits = add_term(r, sum, other->terms[i].value, other->terms[i].factor * factor);
    sum->scale += other->scale * factor;
    sum->offset += other->offset * factor;
    sum->cost = cost;
    return fits;
}

static bool derive(const Reducer *r, const SsaValue *value, Linear *result) {
    if (value->kind != SSA_OPERATION || value->operand_count != 2 || value->bits == 1)
        return false;
    const int *costs = r->o->traits->costs;
    const Linear *left = linear_of(r, value->operands[0]),
                 *right = linear_of(r, value->operands[1]);
    if (!left && !right)
        return false;
    *result = *(left ? left : right);
    result->linear_uses = result->address_uses = 0;
    uint64_t constant, sign = value->op == IR_SUB ? UINT64_MAX : 1;
    if (has_constant(value, IR_MUL, &constant))
        return multiply(result, constant, costs[IR_MUL]);
    if (has_constant(value, IR_SHL, &constant) && constant < (uint64_t)value->bits)
        return multiply(result, (uint64_t)1 << constant, MAX(costs[IR_SHL], costs[IR_ADD]));
    if (value->op != IR_ADD && value->op != IR_SUB)
        return false;
    if (!left)
        return (sign == 1 || multiply(result, sign, 0)) &&
               add_term(r, result, value->operands[0], 1);
    return right ? add_linear(r, result, right, sign)
                 : add_term(r, result, value->operands[1], sign);
}

static SsaValue *stepped(const Reducer *r, const SsaValue *counter) {
    return counter->operands[!r->way_in];
}

static void find_exit_test(Reducer *r) {
    const SsaBlock *latch = r->loop->latch;
    SsaValue *test = ssa_exit(latch)->kind == SSA_BRANCH ? ssa_exit(latch)->operands[0] : NULL;
    bool goes_on_if_true = latch->successors.items[0] == r->loop->header;
    r->test = NULL;
    if (!test || !ssa_is_operation(test, goes_on_if_true ? IR_NE : IR_EQ) || test->use_count > 1 ||
        loop_contains(&r->loops, r->loop, latch->successors.items[goes_on_if_true]))
        return;
    for (int side = 0; side < 2; side++) {
        Linear *linear = linear_of(r, test->operands[side]);
        if (linear && linear->scale == 1 && !linear->term_count && !linear->address &&
            is_invariant(&r->loops, r->loop, test->operands[!side])) {
            r->test = test;
            r->tested_side = side;
        }
    }
}

// Gives the linear values of the loop's own blocks.
static SsaValues find_linears(Reducer *r) {
    Arena *arena = r->o->arena;
    SsaValues found = {0};
    EACH (block, r->loop->own)
        EACH (item, (*block)->values) {
            SsaValue *value = *item;
            Linear linear = {value, 1};
            uint64_t step;
            bool is_counter = value->kind == SSA_PHI && *block == r->loop->header &&
                              has_constant(stepped(r, value), IR_ADD, &step) &&
                              stepped(r, value)->operands[0] == value &&
                              r->loops.innermost[stepped(r, value)->block->index] == r->loop;
            if (opt_is_access(value) && linear_of(r, opt_address_of(value)))
                linear_of(r, opt_address_of(value))->address_uses++;
            if (value->id >= r->value_count || (!is_counter && !derive(r, value, &linear)))
                continue;
            for (int i = 0; !is_counter && i < 2; i++)
                if (linear_of(r, value->operands[i]))
                    linear_of(r, value->operands[i])->linear_uses++;
            r->linears[value->id] = arena_copy(arena, &linear, sizeof linear);
            PUSH(arena, found, value);
        }
    return found;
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
    const Linear *linear = linear_of(r, value);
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
    cost *= runs_each_round(&r->loops, r->loop, value->block) ? 2 : 1;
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

static SsaValue *add_counter(const Reducer *r, SsaValue *start, uint64_t step, SsaValue **next) {
    SsaFunction *function = r->o->function;
    SsaValue *phi = ssa_new_value(function, SSA_PHI, start->bits, 2);
    opt_place_phi(function, r->loop->header, phi);
    Insertion end = opt_open(function, r->loop->latch);
    phi->operands[r->way_in] = start;
    phi->operands[!r->way_in] = *next = ssa_with_constant(&end.b, IR_ADD, phi, step);
    opt_close(&end);
    return phi;
}

static void give_counter(const Reducer *r, const Plan *plan, Family *family, SsaBuilder *before) {
    SsaFunction *function = r->o->function;
    SsaValue *start = evaluate(before, family, plan->counter->operands[r->way_in], 0);
    SsaValue *phi = add_counter(r, start, family->shape->scale * plan->step, &family->next);
    EACH (item, family->members) {
        SsaValue *member = *item;
        const Linear *linear = linear_of(r, member);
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
    return plan->step - linear_of(r, r->test->operands[r->tested_side])->offset;
}

static bool has_one_exit(const Reducer *r) {
    int exits = 0;
    for (int at = r->loop->first; at < r->loop->end && r->loop->height < 3; at++)
        EACH (next, r->loops.order[at]->successors)
            exits += !loop_contains(&r->loops, r->loop, *next);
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
        if (linear_of(r, *member)->address_uses && start->bits <= r->o->module->address_bits &&
            runs_each_round(&r->loops, r->loop, (*member)->block))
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
        if (!opt_is_free_offset(r->o, ssa_constant(r->o->function, limit->bits,
                                                   linear_of(r, *member)->offset - offset)))
            return;
    family->offset = offset;
}

static void count_to_zero(const Reducer *r, const Plan *plan, SsaBuilder *before) {
    SsaValue *start = plan->counter->operands[r->way_in], *next;
    SsaValue *last = ssa_with_constant(before, IR_ADD, r->test->operands[!r->tested_side],
                                       limit_to_last(r, plan));
    if (sign_extend(plan->step, start->bits) < 0)
        add_counter(r, ssa_binary(before, IR_SUB, start, last), plan->step, &next);
    else
        add_counter(r, ssa_binary(before, IR_SUB, last, start), -plan->step, &next);
    replace_test(r, next, ssa_constant(r->o->function, start->bits, 0));
}

// The members of a family with such a member must all have its address.
static bool is_consistent(const Reducer *r, const Family *family) {
    EACH (member, family->members) {
        const SsaValue *address = linear_of(r, *member)->address;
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
    SsaValues linears = find_linears(r);
    find_exit_test(r);
    bool has_changed = false;
    for (size_t i = 0; i < MIN(linears.count, MOST_COUNTERS) && linears.items[i]->kind == SSA_PHI;
         i++) {
        SsaValue *counter = linears.items[i];
        Plan plan = {counter, stepped(r, counter)->operands[1]->constant,
                     r->test &&
                         linear_of(r, r->test->operands[r->tested_side])->counter == counter};
        EACH (value, linears)
            if (linear_of(r, *value)->counter == counter)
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
    int count = o->function->value_count;
    Reducer r = {o, find_loops(o), .value_count = count,
                 .linears = NEW_ARRAY(o->arena, Linear *, count)};
    measure_pressure(o, &r.loops);
    bool has_changed = false;
    EACH (loop, r.loops.all)
        if ((*loop)->preheader && (*loop)->latch && !(*loop)->header->is_rare) {
            r.loop = *loop;
            has_changed |= reduce_loop(&r);
        }
    return has_changed;
}
