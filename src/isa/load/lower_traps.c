// Refuses semantics that would mean something else in C or Rust. Arithmetic here wraps at the width
// of its operands, so `A + B` has no ninth bit to widen, compare or shift down.
#include "isa/load/lower.h"

bool check_sign(Lowering *l, IntegerType type, Span at) {
    if (type.sign == 'i')
        lowering_error(l, at, "only an operand can have either sign; write `s%d` or `u%d`",
                       type.bits, type.bits);
    return type.sign != 'i';
}

// A wrapped value that has been given a name is widened as any other.
Value refuse_early_wrap(Lowering *l, const Node *node, Value value, int bits) {
    if (value.bits >= bits || !value.may_have_wrapped || node->kind != NODE_BINARY)
        return value;
    char sign = value.is_signed ? 's' : 'u';
    return lowering_error(l, node->span,
                          "this wraps at %d bits before it is widened to %d; convert an operand "
                          "with `%c%d(...)`, or the result with `%c%d(...)` if it should wrap",
                          value.bits, bits, sign, bits, sign, value.bits);
}

// Whether `value OPERATION number` is the same for every value of its type. `is_left` is about it.
static bool is_foregone(Binary operation, Value value, Wide number, bool is_left) {
    Wide min = value.is_signed ? -((Wide)1 << (value.bits - 1)) : 0;
    Wide max = min + bit_mask(value.bits);
    switch (operation) {
    case BINARY_SHR: return is_left && number >= value.bits;
    case BINARY_LT:
    case BINARY_GE: return number == (is_left ? min : max);
    case BINARY_GT:
    case BINARY_LE: return number == (is_left ? max : min);
    default: return false;
    }
}

bool check_operands(Lowering *l, const Node *binary, const Value operands[2]) {
    bool is_shift = binary->operation == BINARY_SHL || binary->operation == BINARY_SHR;
    for (int side = 0; side < 2; side++) {
        const Node *node = binary->parts[side];
        Value value = operands[side], other = operands[!side];
        if (!value.may_have_wrapped || value.kind != VALUE_EXPR)
            continue;
        if (other.kind == VALUE_EXPR && !is_shift)
            value = refuse_early_wrap(l, node, value, other.bits);
        else if (other.kind == VALUE_NUMBER &&
                 is_foregone(binary->operation, value, other.number, side == 0))
            value =
                lowering_error(l, node->span,
                               "this has wrapped at %d bits, so nothing here depends on it; use "
                               "`carry` or `borrow`, or convert an operand to a wider type",
                               value.bits);
        if (value.kind == VALUE_ERROR)
            return false;
    }
    return true;
}
