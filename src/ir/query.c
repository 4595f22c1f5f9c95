// Questions about expressions.
#include <assert.h>

#include "ir/ir.h"

bool ir_equal(const IrExpr *a, const IrExpr *b) {
    if (a == b)
        return true;
    if (a->op != b->op || a->bits != b->bits || (a->op == IR_CONST && a->value != b->value) ||
        (a->op == IR_VAR && a->var != b->var) || (a->op == IR_LOAD && a->array != b->array))
        return false;
    for (int i = 0; i < ir_ops[a->op].operand_count; i++)
        if (!ir_equal(a->operands[i], b->operands[i]))
            return false;
    return true;
}

uint32_t ir_parameters_read(const IrExpr *e) {
    uint32_t read = e && e->op == IR_VAR ? 1U << e->var->index : 0;
    for (int i = 0; e && i < ir_ops[e->op].operand_count; i++)
        read |= ir_parameters_read(e->operands[i]);
    return read;
}

static bool fits_budget(const IrExpr *e, int *budget) {
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        if (--*budget < 0 || !fits_budget(e->operands[i], budget))
            return false;
    return true;
}

bool ir_is_small(const IrExpr *e) {
    return fits_budget(e, &(int){200});
}

// The builders ask at every node, so the search must not follow a long chain to its end.
enum { BOUND_DEPTH = 6 };

static uint64_t bound_within(const IrExpr *e, int depth) {
    uint64_t most = bit_mask(e->bits);
    if (e->op == IR_CONST)
        return e->value;
    if (depth == 0 || e->op == IR_VAR || e->op == IR_LOAD || ir_ops[e->op].is_test)
        return most;
    const IrExpr *const *operands = e->operands + (e->op == IR_SELECT);
    Wide a = bound_within(operands[0], depth - 1);
    Wide b = operands[1] ? bound_within(operands[1], depth - 1) : 0;
    bool is_b_const = operands[1] && operands[1]->op == IR_CONST;
    Wide bound = most;
    switch (e->op) {
    case IR_ZEXT:
    case IR_TRUNC:
    case IR_UDIV: bound = a; break;
    case IR_ADD: bound = a + b; break;
    case IR_AND: bound = MIN(a, b); break;
    case IR_OR:
    case IR_XOR: bound = bit_mask(bits_needed((uint64_t)(a | b))); break;
    case IR_UREM: bound = is_b_const && b ? MIN(a, b - 1) : a; break;
    case IR_SHL: bound = b < 63 ? a << b : most; break;
    case IR_LSHR: bound = is_b_const && b < 64 ? a >> b : a; break;
    case IR_SELECT: bound = MAX(a, b); break;
    default: break;
    }
    return (uint64_t)MIN(bound, most);
}

uint64_t ir_upper_bound(const IrExpr *e) {
    return bound_within(e, BOUND_DEPTH);
}

uint64_t ir_evaluate(const IrExpr *e, const uint64_t *arguments) {
    if (e->op == IR_CONST)
        return e->value;
    if (e->op == IR_VAR) {
        assert(e->var->storage == IR_PARAMETER);
        return arguments[e->var->index];
    }
    uint64_t a = ir_evaluate(e->operands[0], arguments);
    if (e->op == IR_LOAD)
        return e->array->values[a];
    if (e->op == IR_SELECT)
        return ir_evaluate(e->operands[a ? 1 : 2], arguments);
    uint64_t b = e->operands[1] ? ir_evaluate(e->operands[1], arguments) : 0;
    return ir_apply(e->op, e->bits, e->operands[0]->bits, a, b);
}
