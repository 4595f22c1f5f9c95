// Sets of integers of up to 64 bits, and arithmetic on them.
#pragma once

#include "ir/ir.h"

// Empty if `low` is above `high`.
typedef struct {
    int64_t low, high;
} Interval;

enum { NOT_NEGATIVE, NEGATIVE };

// An interval of each sign, so that it serves signed and unsigned questions alike.
typedef struct {
    Interval halves[2];
} Range;

// A set of the ways in which one number can stand to another.
typedef enum {
    IS_EQUAL = 1,
    IS_LESS = 2,          // and of the same sign
    IS_GREATER = 4,       // likewise
    IS_ONLY_NEGATIVE = 8, // so it is less, but greater as an unsigned number
    IS_ONLY_NOT_NEGATIVE = 16,
    ANY_ORDER = 31,
} Orders;

Range range_empty(void);
Range range_full(int bits);
Range range_between(int bits, Wide low, Wide high); // wraps around

static inline bool interval_is_empty(Interval interval) {
    return interval.low > interval.high;
}

static inline bool range_is_empty(Range range) {
    return interval_is_empty(range.halves[0]) && interval_is_empty(range.halves[1]);
}

static inline bool range_is_natural(Range range) {
    return interval_is_empty(range.halves[NEGATIVE]);
}

bool range_equals(Range a, Range b);
bool range_is_single(Range range, int64_t *number);
Range range_union(Range a, Range b);

// The least and the greatest member of a range that has some.
Interval range_signed_bounds(Range range);
uint64_t range_unsigned_least(Range range, int bits);
uint64_t range_unsigned_greatest(Range range, int bits);

// Those for which a test from IR_EQ to IR_SLE holds.
Orders orders_of_test(IrOp op);

// The same, as the other number sees them.
Orders orders_mirrored(Orders orders);

Orders range_orders(Range a, Range b);

// The members of `a` that stand in one of those orders to some member of `b`.
Range range_assuming(Range a, Orders orders, Range b);

// Holds every result of an operation other than a select, on operands that stand in one of
// `orders`. With one operand, `b` is `a`.
Range range_of_operation(IrOp op, int bits, int operand_bits, Range a, Range b, Orders orders);

// The same for an expression of the structured form, from the ranges of its operands. There a
// shift by any count and a division by zero have results too.
Range range_of_expression(const IrExpr *e, Range first, Range second);
