// Puts the ranges of values to use: what can have only one value becomes a constant, masks and
// extensions that change nothing go, and each test becomes the cheapest that gives its answers.
#include "ir/opt/bounds.h"

typedef struct {
    const Optimizer *o;
    const Bounds *bounds;
    SsaBuilder b;
    int value_count;      // of those that have ranges
    const SsaValue *exit; // of the present block
} Cheapener;

// Equality wins a tie, since counters that end on it can be replaced.
static int cost_of_test(const Optimizer *o, IrOp op) {
    return 2 * o->traits->costs[op] + (op > IR_NE);
}

static bool difference_fits(Range a, Range b, int bits) {
    Interval x = range_signed_bounds(a), y = range_signed_bounds(b);
    Interval all = range_signed_bounds(range_full(bits));
    return (Wide)x.low - y.high >= all.low && (Wide)x.high - y.low <= all.high;
}

static bool use_difference(Cheapener *c, SsaValue *test) {
    const int *costs = c->o->traits->costs;
    SsaValue **operands = test->operands;
    int bits = operands[0]->bits;
    // `a <= b` is `0 <= b - a`.
    int left = test->op == IR_SLE;
    if (test->op < IR_SLT || bits != c->o->traits->word_bits || !costs[IR_SUB] ||
        costs[test->op] <= costs[IR_ULT] + costs[IR_SUB] ||
        !difference_fits(range_of_operand(c->bounds, test, left),
                         range_of_operand(c->bounds, test, !left), bits))
        return false;
    operands[left] = ssa_binary(&c->b, IR_SUB, operands[left], operands[!left]);
    operands[!left] = ssa_constant(c->b.function, bits, 0);
    return true;
}

// A comparison with a constant may hold, or fail, for just one of the other operand's values.
static bool use_equality(Cheapener *c, SsaValue *test) {
    int side = test->operands[0]->kind == SSA_CONSTANT;
    if (test->op <= IR_NE || test->operands[!side]->kind != SSA_CONSTANT)
        return false;
    Orders orders = side ? orders_mirrored(orders_of_test(test->op)) : orders_of_test(test->op);
    for (IrOp op = IR_EQ; op <= IR_NE; op++, orders ^= ANY_ORDER) {
        int64_t only;
        if (!range_is_single(range_assuming(range_of_operand(c->bounds, test, side), orders,
                                            range_of_operand(c->bounds, test, !side)),
                             &only) ||
            cost_of_test(c->o, op) >= cost_of_test(c->o, test->op) ||
            (only && !test->operands[!side]->constant))
            continue;
        test->op = op;
        test->operands[0] = test->operands[side];
        test->operands[1] = ssa_constant(c->b.function, test->operands[0]->bits, (uint64_t)only);
        return true;
    }
    return false;
}

// Whether the test ends a loop whose counter goes up by 1 from below an invariant limit. The
// counter then never passes that limit.
static bool counts_to_limit(const Cheapener *c, const SsaValue *test, int side) {
    const SsaValue *next = test->operands[side], *limit = test->operands[!side];
    uint64_t step;
    if (!has_constant(next, IR_ADD, &step) || step != 1 || next->operands[0]->kind != SSA_PHI)
        return false;
    const SsaValue *phi = next->operands[0];
    const SsaBlock *header = phi->block, *latch = test->block;
    int back = ssa_predecessor_index(header, latch);
    // The branch goes back on `next < limit`, or leaves on `limit <= next`.
    bool is_strict = test->op == IR_ULT || test->op == IR_SLT;
    if (phi->operand_count != 2 || back < 0 || phi->operands[back] != next || is_strict == side ||
        c->exit->kind != SSA_BRANCH || c->exit->operands[0] != test ||
        latch->successors.items[side] != header ||
        (!ssa_is_placeless(limit) && limit->block->index >= header->index))
        return false;
    Range start = range_on_arrival(c->bounds, phi, !back);
    return !(range_orders(start, range_of_operand(c->bounds, test, !side)) &
             ~orders_of_test(test->op >= IR_SLT ? IR_SLT : IR_ULT));
}

static bool cheapen_test(Cheapener *c, SsaValue *test) {
    SsaValue *left = test->operands[0], *right = test->operands[1];
    Orders possible = possible_orders(c->bounds, test);
    Orders holding = orders_of_test(test->op) & possible;
    bool is_with_zero = ssa_is_constant(left, 0) || ssa_is_constant(right, 0);
    IrOp best = test->op;
    for (IrOp op = IR_EQ; op <= (is_with_zero ? IR_NE : IR_SLE); op++)
        if ((orders_of_test(op) & possible) == holding && c->o->traits->costs[op] &&
            cost_of_test(c->o, op) < cost_of_test(c->o, best))
            best = op;
    for (int side = 0; side < 2 && best > IR_NE; side++)
        if (counts_to_limit(c, test, side))
            best = side ? IR_EQ : IR_NE;
    if (best > IR_NE && use_equality(c, test))
        return true;
    if (best == test->op)
        return !is_with_zero && use_difference(c, test);
    test->op = best;
    return true;
}

static bool is_within(Range range, Range outer) {
    return range_equals(range_union(range, outer), outer);
}

// Shifting left and back is how a word is extended from its low bits.
static SsaValue *unextended(const Cheapener *c, const SsaValue *value) {
    const SsaValue *inner = value->operands[0];
    uint64_t count, inner_count;
    if (!has_constant(value, value->op, &count) || !has_constant(inner, IR_SHL, &inner_count) ||
        count != inner_count || count >= (uint64_t)value->bits || inner->id >= c->value_count)
        return NULL;
    int kept = value->bits - (int)count;
    Range fitting =
        value->op == IR_ASHR ? range_full(kept) : range_between(value->bits, 0, bit_mask(kept));
    return is_within(range_of_operand(c->bounds, inner, 0), fitting) ? inner->operands[0] : NULL;
}

// The operand that an operation leaves as it is, or NULL.
static SsaValue *unchanged_operand(const Cheapener *c, const SsaValue *value, Range first) {
    uint64_t greatest = range_unsigned_greatest(first, value->operands[0]->bits), mask;
    const SsaValue *inner = value->operands[0];
    int64_t number;
    switch (value->op) {
    case IR_AND:
        return has_constant(value, IR_AND, &mask) && !(bit_mask(bits_needed(greatest)) & ~mask)
                   ? value->operands[0]
                   : NULL;
    case IR_UREM:
        return greatest < range_unsigned_least(range_of_operand(c->bounds, value, 1), value->bits)
                   ? value->operands[0]
                   : NULL;
    case IR_LSHR:
    case IR_ASHR: return unextended(c, value);
    case IR_ZEXT:
    case IR_SEXT:
        if (!ssa_is_operation(inner, IR_TRUNC) || inner->operands[0]->bits != value->bits)
            return NULL;
        return is_within(range_of_operand(c->bounds, inner, 0),
                         value->op == IR_SEXT
                             ? range_full(inner->bits)
                             : range_between(value->bits, 0, bit_mask(inner->bits)))
                   ? inner->operands[0]
                   : NULL;
    case IR_SELECT: return range_is_single(first, &number) ? value->operands[number ? 1 : 2] : NULL;
    default: return NULL;
    }
}

static bool drop_sign(const Cheapener *c, SsaValue *value, Range first) {
    IrOp op = value->op;
    IrOp plain = op == IR_SEXT   ? IR_ZEXT
                 : op == IR_ASHR ? IR_LSHR
                 : op == IR_SDIV ? IR_UDIV
                 : op == IR_SREM ? IR_UREM
                                 : op;
    if (plain == op || !range_is_natural(first) ||
        (c->o->is_legal && !c->o->traits->costs[plain]) ||
        !range_is_natural(range_of_operand(c->bounds, value, value->operand_count - 1)))
        return false;
    value->op = plain;
    return true;
}

static bool cheapen(Cheapener *c, SsaValue *value) {
    int64_t number;
    if (value->kind == SSA_BRANCH || value->kind == SSA_SWITCH) {
        SsaValue **key = &value->operands[0];
        if (!range_is_single(range_of_operand(c->bounds, value, 0), &number))
            return false;
        *key = ssa_constant(c->b.function, (*key)->bits, (uint64_t)number);
        return true;
    }
    bool is_operation = value->kind == SSA_OPERATION;
    if (value->bits > IR_MAX_BITS || (is_operation && value->operands[0]->bits > IR_MAX_BITS) ||
        (!is_operation && value->kind != SSA_PHI))
        return false;
    Range range = range_of(c->bounds, value);
    if (range_is_single(range, &number)) {
        value->replacement = ssa_constant(c->b.function, value->bits, (uint64_t)number);
        return true;
    }
    if (!is_operation || range_is_empty(range))
        return false;
    if (ssa_is_comparison(value))
        return cheapen_test(c, value);
    Range first = range_of_operand(c->bounds, value, 0);
    return (value->replacement = unchanged_operand(c, value, first)) || drop_sign(c, value, first);
}

// Callers come first, and leave the ranges of their arguments for their callees.
static void note_arguments(const Cheapener *c, const SsaValue *call) {
    const SsaFunction *callee = known_callee(call);
    if (!callee || callee == c->o->function)
        return;
    Facts *facts = facts_of(c->o->survey, callee->symbol);
    int count = call->operand_count - 1;
    if (!facts->seen_call_count++)
        facts->argument_ranges = NEW_ARRAY(c->o->survey->arena, Range, count);
    for (int i = 0; i < count; i++) {
        Range range = range_of_operand(c->bounds, call, i + 1), *all = &facts->argument_ranges[i];
        *all = facts->seen_call_count > 1 ? range_union(*all, range) : range;
    }
}

static const Range *known_arguments(const Optimizer *o) {
    if (!o->survey || !has_known_callers(o->survey, o->function))
        return NULL;
    const Facts *facts = facts_of(o->survey, o->function->symbol);
    int from_others = 0;
    EACH (site, facts->sites)
        from_others += site->caller != o->function;
    return facts->seen_call_count == from_others ? facts->argument_ranges : NULL;
}

bool opt_use_ranges(Optimizer *o) {
    Cheapener c = {o, find_bounds(o, known_arguments(o)), {o->function}, o->function->value_count};
    bool has_changed = false;
    EACH (block, o->function->blocks) {
        SsaValues values = ssa_take_values(o->arena, *block);
        c.b.block = *block;
        c.exit = LAST(values);
        EACH (item, values) {
            c.b.span = (*item)->span;
            if ((*item)->kind == SSA_CALL && o->survey)
                note_arguments(&c, *item);
            has_changed |= cheapen(&c, *item);
            ssa_append(&c.b, *item);
        }
    }
    return has_changed;
}
