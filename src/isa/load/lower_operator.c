// Lowers unary and binary operators, on values that have been read.
#include "isa/load/lower.h"

static const struct {
    IrOp for_unsigned, for_signed;
    bool swaps;
} operations[] = {
    [BINARY_MUL] = {IR_MUL, IR_MUL},      [BINARY_DIV] = {IR_UDIV, IR_SDIV},
    [BINARY_REM] = {IR_UREM, IR_SREM},    [BINARY_ADD] = {IR_ADD, IR_ADD},
    [BINARY_SUB] = {IR_SUB, IR_SUB},      [BINARY_SHL] = {IR_SHL, IR_SHL},
    [BINARY_SHR] = {IR_LSHR, IR_ASHR},    [BINARY_AND] = {IR_AND, IR_AND},
    [BINARY_XOR] = {IR_XOR, IR_XOR},      [BINARY_OR] = {IR_OR, IR_OR},
    [BINARY_EQ] = {IR_EQ, IR_EQ},         [BINARY_NE] = {IR_NE, IR_NE},
    [BINARY_LT] = {IR_ULT, IR_SLT},       [BINARY_LE] = {IR_ULE, IR_SLE},
    [BINARY_GT] = {IR_ULT, IR_SLT, true}, [BINARY_GE] = {IR_ULE, IR_SLE, true},
};

static Value checked_number(Lowering *l, Wide number, Span span) {
    if (number < INT64_MIN || number > UINT64_MAX)
        return lowering_error(l, span, "this number needs more than 64 bits");
    return number_value(number, span);
}

Value lower_unary(Lowering *l, char mark, Value operand, Span span) {
    if (operand.kind == VALUE_ERROR)
        return operand;
    if (operand.kind == VALUE_NUMBER) {
        Wide n = operand.number;
        return checked_number(l, mark == '-' ? -n : mark == '~' ? ~n : !n, span);
    }
    if (mark == '!')
        return expr_value(ir_unary(l->arena, IR_NOT, test_value(l, operand)), false, span);
    const IrExpr *e = operand.is_exact ? resize_value(l, operand, IR_MAX_BITS) : operand.expr;
    operand.expr = ir_unary(l->arena, mark == '-' ? IR_NEG : IR_NOT, e);
    operand.is_signed |= operand.is_exact;
    operand.span = span;
    operand.may_have_wrapped = false;
    return operand;
}

static Value fold_numbers(Lowering *l, Binary operation, Wide a, Wide b, Span span) {
    Wide result;
    if (!wide_apply(operation, a, b, &result))
        return lowering_error(l, span, "this divides by zero, or needs more than 64 bits");
    return checked_number(l, result, span);
}

static Value lower_shift(Lowering *l, Binary operation, Value left, Value right, Span span) {
    if (right.kind == VALUE_NUMBER && right.number < 0)
        return lowering_error(l, right.span, "a shift count cannot be negative");
    if (right.kind == VALUE_NUMBER && !left.is_exact && right.number >= left.bits &&
        operation == BINARY_SHL)
        return lowering_error(
            l, span, "this shifts out %s; convert to a wider type first, or use `concat`",
            left.bits == 1 ? "the only bit" : arena_printf(l->arena, "all %d bits", left.bits));
    const IrExpr *count = right.kind == VALUE_NUMBER
                              ? ir_const(l->arena, 8, (uint64_t)MIN(right.number, 255))
                              : right.expr;
    IrOp op =
        left.is_signed ? operations[operation].for_signed : operations[operation].for_unsigned;
    const IrExpr *shifted = resize_value(l, left, left.is_exact ? IR_MAX_BITS : left.bits);
    int bits = left.bits;
    if (left.is_exact && operation == BINARY_SHR && right.kind == VALUE_NUMBER)
        bits = (int)MAX(bits - right.number, 1);
    return (Value){VALUE_EXPR,
                   bits,
                   left.is_signed,
                   left.is_exact,
                   span,
                   .may_have_wrapped = operation == BINARY_SHL && !left.is_exact,
                   .expr = ir_binary(l->arena, op, shifted, count)};
}

// An order test reads its operands by their sign, so a number must lie in that range.
static bool can_order(Lowering *l, Value value, Value type) {
    if (value.kind != VALUE_NUMBER || type.is_exact ||
        (type.is_signed ? value.number < (Wide)1 << (type.bits - 1) : value.number >= 0))
        return true;
    lowering_error(l, value.span, "a%s value of %d bits is never %s; convert it with `%s(...)`",
                   type.is_signed ? " signed" : "n unsigned", type.bits,
                   wide_decimal(l->arena, value.number), type.is_signed ? "unsigned" : "signed");
    return false;
}

Value lower_binary(Lowering *l, Binary operation, Value left, Value right, Span span) {
    if (left.kind == VALUE_ERROR || right.kind == VALUE_ERROR)
        return (Value){VALUE_ERROR};
    if (left.kind == VALUE_NUMBER && right.kind == VALUE_NUMBER)
        return fold_numbers(l, operation, left.number, right.number, span);
    if (operation == BINARY_SHL || operation == BINARY_SHR)
        return lower_shift(l, operation, left, right, span);
    Value result = common_type(left, right);
    if (operation >= BINARY_LT && !(can_order(l, left, result) && can_order(l, right, result)))
        return (Value){VALUE_ERROR};
    int bits = result.is_exact ? IR_MAX_BITS : result.bits;
    const IrExpr *a = fit_value(l, left, bits), *b = fit_value(l, right, bits);
    if (!a || !b)
        return (Value){VALUE_ERROR};
    IrOp op =
        result.is_signed ? operations[operation].for_signed : operations[operation].for_unsigned;
    result.expr =
        operations[operation].swaps ? ir_binary(l->arena, op, b, a) : ir_binary(l->arena, op, a, b);
    result.span = span;
    result.may_have_wrapped =
        !result.is_exact &&
        (operation == BINARY_ADD || operation == BINARY_SUB || operation == BINARY_MUL);
    if (result.is_exact && operation == BINARY_AND && !result.is_signed)
        result.bits = MIN(left.bits, right.bits);
    result.is_signed |= result.is_exact && operation == BINARY_SUB && result.bits < IR_MAX_BITS;
    return ir_ops[op].is_test ? expr_value(result.expr, false, span) : result;
}
