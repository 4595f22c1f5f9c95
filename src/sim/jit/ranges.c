#include "sim/jit/ranges.h"

Range range_that_fails(const Node *test, const uint64_t *slots) {
    Node *base = test->operands[0];
    const Node *limit = test->operands[1];
    if (test->test.kind != TEST_BELOW || !is_constant(limit))
        return (Range){0};
    uint64_t most = bit_mask(test->test.bits), offset = 0;
    if (is_operation(base, IR_ADD) && is_constant(base->operands[1]) &&
        base->bits == test->test.bits) {
        offset = base->operands[1]->constant;
        base = base->operands[0];
    }
    if (base->kind != NODE_ENTRY || base->possible != most)
        return (Range){0};
    uint64_t now = slots[base->slot], sum = (now + offset) & most;
    bool is_below = sum < limit->constant;
    if (is_below != test->test.is_negated)
        return (Range){0};
    uint64_t down = is_below ? sum : sum - limit->constant;
    uint64_t up = (is_below ? limit->constant - 1 : most) - sum;
    return (Range){base, .low = now - MIN(down, now), now + MIN(up, most - now)};
}

bool range_narrow(Values *v, Range *range, Range other) {
    int bits = bits_needed(range->base->possible);
    uint64_t low = MAX(range->low, other.low), high = MIN(range->high, other.high);
    Node *distance =
        value_apply(v, IR_ADD, bits, bits, range->base, value_constant(v, -low & bit_mask(bits)));
    if (is_constant(distance)) // as a later guard has shown, which this one cannot rely on
        return false;
    range->low = low;
    range->high = high;
    range->guard->test = (Test){TEST_BELOW, (uint8_t)(8 * cell_size(bits)), true};
    range->guard->operands[0] = distance;
    range->guard->operands[1] = value_constant(v, high - low + 1);
    return true;
}
