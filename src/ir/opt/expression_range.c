// Ranges for the structured form, whose operations are defined for all inputs.
#include "ir/ir.h"
#include "ir/opt/range.h"

Range range_of_expression(const IrExpr *e, Range first, Range second) {
    int bits = e->operands[0]->bits;
    if (e->op >= IR_SHL && e->op <= IR_ASHR) {
        int count_bits = e->operands[1]->bits;
        uint64_t most = range_unsigned_greatest(second, count_bits);
        Interval x = range_signed_bounds(first);
        bool shrinks = e->op == IR_ASHR || (e->op == IR_LSHR && x.low >= 0);
        if (shrinks && most >= (uint64_t)bits - 1)
            return range_between(bits, MIN(x.low, 0), MAX(x.high, 0));
        if (most >= (uint64_t)bits)
            return range_full(bits);
        second = range_between(bits, range_unsigned_least(second, count_bits), most);
    }
    if (e->op >= IR_UDIV && e->op <= IR_SREM && !range_unsigned_least(second, bits))
        return range_full(e->bits);
    Range range = range_of_operation(e->op, e->bits, bits, first, second, ANY_ORDER);
    return range_is_empty(range) ? range_full(e->bits) : range;
}
