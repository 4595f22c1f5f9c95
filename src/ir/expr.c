// Builds expressions, folding as it goes.
#include <assert.h>

#include "ir/ir.h"

const IrExpr *ir_const(Arena *arena, int bits, uint64_t value) {
    assert(bits >= 1 && bits <= IR_MAX_BITS);
    return CLONE(arena, IrExpr, .op = IR_CONST, .bits = bits, .value = value & bit_mask(bits));
}

const IrExpr *ir_var(Arena *arena, const IrVar *var) {
    if (var->is_fixed)
        return ir_const(arena, var->bits, var->initial);
    return CLONE(arena, IrExpr, .op = IR_VAR, .bits = var->bits, .var = var);
}

const IrExpr *ir_load(Arena *arena, const IrArray *array, int bits, const IrExpr *subscript) {
    if (subscript->op == IR_CONST && subscript->value < array->count) {
        if (array->kind == IR_TABLE)
            return ir_const(arena, bits, array->values[subscript->value]);
        if (array->kind == IR_REGISTERS && array->variables[subscript->value])
            return ir_var(arena, array->variables[subscript->value]);
    }
    return CLONE(arena, IrExpr, .op = IR_LOAD, .bits = bits, .array = array,
                 .operands = {subscript});
}

static const IrExpr *operation(Arena *arena, IrOp op, int bits, const IrExpr *a, const IrExpr *b) {
    if (a->op == IR_CONST && (!b || b->op == IR_CONST))
        return ir_const(arena, bits, ir_apply(op, bits, a->bits, a->value, b ? b->value : 0));
    return CLONE(arena, IrExpr, .op = op, .bits = bits, .operands = {a, b});
}

static const IrExpr *opposite_test(Arena *arena, const IrExpr *test) {
    if (!ir_is_comparison(test->op))
        return NULL;
    bool swaps = !ir_ops[test->op].commutes;
    return ir_binary(arena, ir_opposite(test->op), test->operands[swaps], test->operands[!swaps]);
}

const IrExpr *ir_unary(Arena *arena, IrOp op, const IrExpr *operand) {
    assert(op == IR_NOT || op == IR_NEG);
    if (operand->op == op)
        return operand->operands[0];
    const IrExpr *opposite = op == IR_NOT ? opposite_test(arena, operand) : NULL;
    return opposite ? opposite : operation(arena, op, operand->bits, operand, NULL);
}

const IrExpr *ir_resize(Arena *arena, const IrExpr *operand, int bits, bool is_signed) {
    if (bits == operand->bits)
        return operand;
    IrOp op = bits < operand->bits ? IR_TRUNC : is_signed ? IR_SEXT : IR_ZEXT;
    bool is_extension = operand->op == IR_ZEXT || operand->op == IR_SEXT;
    if (operand->op == op || operand->op == IR_ZEXT || (is_extension && op == IR_TRUNC))
        return ir_resize(arena, operand->operands[0], bits, operand->op == IR_SEXT);
    return operation(arena, op, bits, operand, NULL);
}

const IrExpr *ir_slice(Arena *arena, const IrExpr *operand, int low, int bits) {
    const IrExpr *shifted = ir_binary(arena, IR_LSHR, operand, ir_const(arena, 8, (uint64_t)low));
    return ir_resize(arena, shifted, bits, false);
}

const IrExpr *ir_is_nonzero(Arena *arena, const IrExpr *operand) {
    return ir_binary(arena, IR_NE, operand, ir_const(arena, operand->bits, 0));
}

static const IrExpr *fold_equality(Arena *arena, IrOp op, const IrExpr *x, uint64_t k) {
    if (k > ir_upper_bound(x))
        return ir_const(arena, 1, op == IR_NE);
    if (x->bits == 1)
        return (op == IR_EQ) == (k == 1) ? x : ir_unary(arena, IR_NOT, x);
    if (x->op == IR_ZEXT)
        return ir_binary(arena, op, x->operands[0], ir_const(arena, x->operands[0]->bits, k));
    return NULL;
}

// `x op constant`, or NULL if no rule applies.
static const IrExpr *fold_constant(Arena *arena, IrOp op, const IrExpr *x, const IrExpr *constant) {
    uint64_t k = constant->value, ones = bit_mask(x->bits);
    if (ir_ops[op].associates && x->op == op && x->operands[1]->op == IR_CONST)
        return ir_binary(arena, op, x->operands[0], ir_binary(arena, op, x->operands[1], constant));
    switch (op) {
    case IR_SUB: return ir_binary(arena, IR_ADD, x, ir_const(arena, x->bits, -k));
    case IR_ADD:
    case IR_ASHR: return k == 0 ? x : NULL;
    case IR_XOR: return k == 0 ? x : k == ones ? ir_unary(arena, IR_NOT, x) : NULL;
    case IR_OR: return k == 0 ? x : k == ones ? constant : NULL;
    case IR_AND: return k == 0 ? constant : k == ones ? x : NULL;
    case IR_MUL: return k == 0 ? constant : k == 1 ? x : NULL;
    case IR_UDIV:
    case IR_SDIV: return k == 1 ? x : NULL;
    case IR_SHL:
    case IR_LSHR: return k == 0 ? x : k >= (uint64_t)x->bits ? ir_const(arena, x->bits, 0) : NULL;
    case IR_EQ:
    case IR_NE: return fold_equality(arena, op, x, k);
    case IR_ULT: return k == 0 || ir_upper_bound(x) < k ? ir_const(arena, 1, k != 0) : NULL;
    case IR_ULE: return ir_upper_bound(x) <= k ? ir_const(arena, 1, 1) : NULL;
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS: return k == 0 ? ir_const(arena, 1, 0) : NULL;
    default: return NULL;
    }
}

// `k op x` for an operation that does not commute.
static const IrExpr *fold_leading_constant(Arena *arena, IrOp op, uint64_t k, const IrExpr *x) {
    if (op == IR_SUB && k == 0)
        return ir_unary(arena, IR_NEG, x);
    if (op == IR_ULT && k >= ir_upper_bound(x))
        return ir_const(arena, 1, 0);
    if (op == IR_ULE && (k == 0 || k > ir_upper_bound(x)))
        return ir_const(arena, 1, k == 0);
    return NULL;
}

// `x op x`.
static const IrExpr *fold_twins(Arena *arena, IrOp op, const IrExpr *x) {
    switch (op) {
    case IR_AND:
    case IR_OR: return x;
    case IR_SUB:
    case IR_XOR: return ir_const(arena, x->bits, 0);
    case IR_EQ:
    case IR_ULE:
    case IR_SLE: return ir_const(arena, 1, 1);
    case IR_NE:
    case IR_ULT:
    case IR_SLT:
    case IR_SUB_OVERFLOWS: return ir_const(arena, 1, 0);
    default: return NULL;
    }
}

const IrExpr *ir_binary(Arena *arena, IrOp op, const IrExpr *left, const IrExpr *right) {
    assert(left->bits == right->bits || op == IR_SHL || op == IR_LSHR || op == IR_ASHR);
    bool is_left_const = left->op == IR_CONST, is_right_const = right->op == IR_CONST;
    const IrExpr *folded = NULL;
    if (is_right_const && !is_left_const)
        folded = fold_constant(arena, op, left, right);
    else if (is_left_const && !is_right_const)
        folded = ir_ops[op].commutes ? ir_binary(arena, op, right, left)
                                     : fold_leading_constant(arena, op, left->value, right);
    else if (left->op == IR_VAR && ir_equal(left, right))
        folded = fold_twins(arena, op, left);
    return folded ? folded : operation(arena, op, ir_ops[op].is_test ? 1 : left->bits, left, right);
}

const IrExpr *ir_select(Arena *arena, const IrExpr *test, const IrExpr *yes, const IrExpr *no) {
    assert(test->bits == 1 && yes->bits == no->bits);
    if (test->op == IR_CONST)
        return test->value ? yes : no;
    if (ir_is_const(yes, 1) && ir_is_const(no, 0))
        return ir_resize(arena, test, yes->bits, false);
    return CLONE(arena, IrExpr, .op = IR_SELECT, .bits = yes->bits, .operands = {test, yes, no});
}

const IrExpr *ir_rebuild(Arena *arena, const IrExpr *like, const IrExpr *const operands[3]) {
    switch (like->op) {
    case IR_CONST:
    case IR_VAR: return like;
    case IR_LOAD: return ir_load(arena, like->array, like->bits, operands[0]);
    case IR_NOT:
    case IR_NEG: return ir_unary(arena, like->op, operands[0]);
    case IR_ZEXT:
    case IR_SEXT:
    case IR_TRUNC: return ir_resize(arena, operands[0], like->bits, like->op == IR_SEXT);
    case IR_SELECT: return ir_select(arena, operands[0], operands[1], operands[2]);
    default: return ir_binary(arena, like->op, operands[0], operands[1]);
    }
}
