#include "jv/program.h"

Range jv_range_of(const IrExpr *e) {
    if (e->op == IR_CONST)
        return range_between(e->bits, sign_extend(e->value, e->bits),
                             sign_extend(e->value, e->bits));
    if (e->op == IR_VAR || e->op == IR_LOAD)
        return e->op == IR_VAR ? variable_of(e->var)->range : range_full(e->bits);
    if (e->op == IR_SELECT)
        return range_union(jv_range_of(e->operands[1]), jv_range_of(e->operands[2]));
    Range first = jv_range_of(e->operands[0]);
    return range_of_expression(e, first, e->operands[1] ? jv_range_of(e->operands[1]) : first);
}
