// One guard on behalf of many. A bus tests each address against the ranges of its devices, and a
// pointer mostly stays in one range. So a block asks once whether the pointer lies in the stretch
// round its present value in which all those tests turn out the same.
#pragma once

#include "sim/jit/values.h"

// The guard is taken unless `base`, a register at the block's entry, is in `low`..`high`.
typedef struct {
    Node *base, *guard;
    uint64_t low, high;
} Range;

// The stretch in which a NODE_TEST fails, as it would if the block ran now with these slots.
// Its `base` is NULL if that is not known, or the test would hold.
Range range_that_fails(const Node *test, const uint64_t *slots);

// Narrows `range` to `other`, and makes its guard test that. Returns false if it cannot.
bool range_narrow(Values *v, Range *range, Range other);
