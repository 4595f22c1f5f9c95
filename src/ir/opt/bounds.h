// Finds a range for each value of a function, at each of its uses.
#pragma once

#include "ir/opt/pass.h"

typedef struct Bounds Bounds;

// `arguments` has a range for each parameter, which holds for all calls but the function's own.
// It may be NULL.
Bounds *find_bounds(const Optimizer *o, const Range *arguments);

// These are empty for what cannot run. A value wider than IR_MAX_BITS has no meaningful range.
Range range_of(const Bounds *bounds, const SsaValue *value);

// Of an operation, a call or an exit, given the tests that lead to it.
Range range_of_operand(const Bounds *bounds, const SsaValue *user, int index);

Range range_on_arrival(const Bounds *bounds, const SsaValue *phi, int index);

// How the two operands of a comparison can stand to each other.
Orders possible_orders(const Bounds *bounds, const SsaValue *comparison);
