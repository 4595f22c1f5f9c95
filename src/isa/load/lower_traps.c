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
                          "this wraps at %d bit%s before it is widened to %d; convert an operand "
                          "with `%c%d(...)`, or the result with `%c%d(...)` if it should wrap",
                          value.bits, plural((uint64_t)value.bits), bits, sign, bits, sign,
                          value.bits);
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

static bool orders_a_name(const Node *node) {
    return node->kind == NODE_BINARY && is_comparison(node->operation) &&
           node->operation >= BINARY_LT &&
           (node->parts[0]->kind == NODE_NAME || node->parts[1]->kind == NODE_NAME);
}

static bool share_a_name(const Node *a, const Node *b) {
    for (int i = 0; i < 4; i++) {
        const Node *x = a->parts[i / 2], *y = b->parts[i % 2];
        if (x->kind == NODE_NAME && y->kind == NODE_NAME &&
            text_equal(x->token->text, y->token->text))
            return true;
    }
    return false;
}

void note_range_test(Lowering *l, const Node *logical) {
    const Node *a = logical->parts[0], *b = logical->parts[1];
    l->range_test = orders_a_name(a) && orders_a_name(b) && share_a_name(a, b) ? logical : NULL;
}

// A map of addresses reaches the ends of their type: `a >= 0 && a < 0x80`, and last `a <= 0xFF`.
// Only one end of a range is excused, since `t < 0 || t > 255` looks for a carry.
static bool excuse_end_of_range(Lowering *l, const Node *binary, int side) {
    if (binary->parts[side]->kind != NODE_NAME)
        return false;
    const Node *range = l->range_test;
    if (range && (range->parts[0] == binary || range->parts[1] == binary)) {
        l->range_test = NULL;
        return true;
    }
    return binary->operation == (side == 0 ? BINARY_LE : BINARY_GE);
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
                 is_foregone(binary->operation, value, other.number, side == 0) &&
                 !excuse_end_of_range(l, binary, side))
            value =
                lowering_error(l, node->span,
                               "this has wrapped at %d bit%s, so nothing here depends on it; use "
                               "`carry` or `borrow`, or convert an operand to a wider type",
                               value.bits, plural((uint64_t)value.bits));
        if (value.kind == VALUE_ERROR)
            return false;
    }
    return true;
}
