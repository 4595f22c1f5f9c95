#include "jv/program.h"

Range jv_range_of(const IrExpr *e) {
    if (e->op == IR_CONST)
        return range_between(e->bits, sign_extend(e->value, e->bits), sign_extend(e->value, e->bits));
    if (e->op == IR_VAR || e->op == IR_LOAD)
        return e->op == IR_VAR ? variable_of(e->var)->range : range_full(e->bits);
    if (e->op == IR_SELECT)
        return range_union(jv_range_of(e->operands[1]), jv_range_of(e->operands[2]));
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    Range first = jv_range_of(a), second = b ? jv_range_of(b) : first;
    // The ranges of a shift's operands have one width.
    if (b && b->bits != a->bits)
        second = range_between(a->bits, MIN(range_unsigned_least(second, b->bits), (uint64_t)a->bits),
                               MIN(range_unsigned_greatest(second, b->bits), (uint64_t)a->bits));
    bool may_shift_all_out = e->op >= IR_SHL && e->op <= IR_ASHR && range_unsigned_greatest(second, a->bits) >= (uint64_t)a->bits;
    bool may_divide_by_zero = e->op >= IR_UDIV && e->op <= IR_SREM && !range_unsigned_least(second, a->bits);
    if (may_shift_all_out || may_divide_by_zero)
        return range_full(e->bits);
    Range range = range_of_operation(e->op, e->bits, a->bits, first, second, ANY_ORDER);
    return range_is_empty(range) ? range_full(e->bits) : range;
}
