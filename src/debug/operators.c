#include "debug/operators.h"

// A longer token comes before one that it starts with.
static const Operator operators[] = {
    {"||", RANK_OR},
    {"&&", RANK_AND},
    {"|", 3, IR_OR, IR_OR},
    {"^", 4, IR_XOR, IR_XOR},
    {"&", 5, IR_AND, IR_AND},
    {"==", 6, IR_EQ, IR_EQ},
    {"!=", 6, IR_NE, IR_NE},
    {"<<", 8, IR_SHL, IR_SHL},
    {">>", 8, IR_LSHR, IR_ASHR},
    {"<=", 7, IR_ULE, IR_SLE},
    {">=", 7, IR_ULE, IR_SLE, true},
    {"<", 7, IR_ULT, IR_SLT},
    {">", 7, IR_ULT, IR_SLT, true},
    {"@", 9, IR_LOAD, IR_LOAD},
    {"+", 10, IR_ADD, IR_ADD},
    {"-", 10, IR_SUB, IR_SUB},
    {"*", 11, IR_MUL, IR_MUL},
    {"/", 11, IR_UDIV, IR_SDIV},
    {"%", 11, IR_UREM, IR_SREM},
};

const Operator *operator_at(const char *text) {
    for (const Operator *op = operators; op < operators + COUNT(operators); op++)
        if (*text == *op->token && strncmp(text, op->token, strlen(op->token)) == 0)
            return op;
    return NULL;
}

static Value truth(Evaluation *e, bool is_true) {
    return value_of_integer(e, is_true, int_bits(e), true);
}

static Value promoted(Evaluation *e, Value value) {
    int bits = value_bits(value);
    Value result = value_of_integer(e, value_integer(e, value), MAX(bits, int_bits(e)),
                                    bits < int_bits(e) || value_is_signed(value));
    result.space = value.space;
    return result;
}

static Value on_reals(Evaluation *e, const Operator *op, double a, double b) {
    switch (op->op) {
    case IR_ADD: return value_of_real(e, a + b);
    case IR_SUB: return value_of_real(e, a - b);
    case IR_MUL: return value_of_real(e, a * b);
    case IR_UDIV: return value_of_real(e, a / b);
    case IR_EQ: return truth(e, a == b);
    case IR_NE: return truth(e, a != b);
    case IR_ULT: return truth(e, a < b);
    case IR_ULE: return truth(e, a <= b);
    default: return evaluation_fail(e, "`%s` needs whole numbers", op->token);
    }
}

static Value on_integers(Evaluation *e, const Operator *op, Value left, Value right) {
    left = promoted(e, left);
    right = promoted(e, right);
    bool is_shift = op->op == IR_SHL || op->op == IR_LSHR;
    int bits = is_shift ? left.bits : MAX(left.bits, right.bits);
    bool is_signed = (value_is_signed(left) || left.bits < bits) &&
                     (is_shift || value_is_signed(right) || right.bits < bits);
    uint64_t a = value_integer(e, left) & bit_mask(bits),
             b = value_integer(e, right) & bit_mask(bits);
    if ((op->op == IR_UDIV || op->op == IR_UREM) && !b && !e->is_dry)
        return evaluation_fail(e, "division by zero");
    bool is_test = ir_ops[op->op].is_test;
    uint64_t number = ir_apply(is_signed ? op->signed_op : op->op, is_test ? 1 : bits, bits, a, b);
    Value result = is_test ? truth(e, number) : value_of_integer(e, number, bits, is_signed);
    result.space = left.space;
    return result;
}

static uint64_t stride_of(Value pointer) {
    return MAX(type_size(type_bare(pointer.type)->inner), 1);
}

static Value moved(Evaluation *e, Value pointer, uint64_t count) {
    pointer = value_fixed(e, pointer);
    pointer.number =
        (value_load(e, pointer) + count * stride_of(pointer)) & bit_mask(value_bits(pointer));
    pointer.home = HOME_NONE;
    return pointer;
}

static Value repeated(Evaluation *e, Value first, Value count) {
    first = first.is_label ? value_target(e, first) : first;
    int64_t length = (int64_t)value_integer(e, count);
    if (!e->is_dry && (first.home != HOME_MEMORY || length <= 0))
        return evaluation_fail(e, "`@` needs something in memory, and a count above 0");
    return value_at(
        first.space,
        CLONE(e->arena, DebugType, DEBUG_ARRAY, "", (uint64_t)length, .inner = first.type),
        first.address);
}

Value apply_binary(Evaluation *e, const Operator *op, Value left, Value right) {
    if (op->op == IR_LOAD)
        return repeated(e, left, right);
    Value a = value_decayed(e, op->is_swapped ? right : left);
    Value b = value_decayed(e, op->is_swapped ? left : right);
    bool a_points = value_kind(a) == DEBUG_POINTER, b_points = value_kind(b) == DEBUG_POINTER;
    if (value_kind(a) == DEBUG_FLOAT || value_kind(b) == DEBUG_FLOAT)
        return on_reals(e, op, value_real(e, a), value_real(e, b));
    if (op->op == IR_ADD && a_points != b_points)
        return moved(e, a_points ? a : b, value_integer(e, a_points ? b : a));
    if (op->op != IR_SUB || !a_points)
        return on_integers(e, op, a, b);
    if (!b_points)
        return moved(e, a, -value_integer(e, b));
    uint64_t count = ir_apply(IR_SDIV, 64, 64, value_load(e, a) - value_load(e, b), stride_of(a));
    return value_of_integer(e, count, MAX(int_bits(e), 32), true);
}

Value apply_unary(Evaluation *e, char sign, Value value) {
    if (sign == '*' || sign == '&')
        return sign == '*' ? value_target(e, value) : value_address(e, value);
    if (sign == '!')
        return truth(e, !value_is_true(e, value));
    if (value_kind(value) == DEBUG_FLOAT && sign != '~')
        return value_of_real(e, (sign == '-' ? -1 : 1) * value_real(e, value));
    value = promoted(e, value_decayed(e, value));
    uint64_t number = sign == '-' ? -value.number : sign == '~' ? ~value.number : value.number;
    value.number = number & bit_mask(value.bits);
    return value;
}
