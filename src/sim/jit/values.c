#include "sim/jit/values.h"

enum { MAX_SEARCH_DEPTH = 8, MAX_ASSUMED_BITS = 4 };

static ALWAYS_INLINE bool are_alike(const Node *a, const Node *b) {
    return a->constant == b->constant && a->kind == b->kind && a->op == b->op &&
           a->bits == b->bits && a->operand_bits == b->operand_bits &&
           a->test.kind == b->test.kind && a->test.bits == b->test.bits &&
           a->test.is_negated == b->test.is_negated && a->possible == b->possible &&
           a->operands[0] == b->operands[0] && a->operands[1] == b->operands[1] &&
           a->operands[2] == b->operands[2] && a->operands[3] == b->operands[3];
}

static ALWAYS_INLINE Node *shared(Values *v, const Node *node) {
    uint64_t hash = node->constant + node->op + 64 * (uint64_t)node->kind + node->test.is_negated +
                    (uintptr_t)node->operands[0] + 3 * (uintptr_t)node->operands[1];
    Node **bucket = &v->buckets[(hash * 0x9E3779B97F4A7C15U >> 32) % VALUE_BUCKETS];
    for (Node *other = *bucket; other; other = other->same_hash)
        if (are_alike(other, node))
            return other;
    Node *added = value_fresh(v, *node);
    added->same_hash = *bucket;
    return *bucket = added;
}

Node *value_constant(Values *v, uint64_t constant) {
    return shared(v, &(Node){NODE_CONSTANT, .constant = constant, .possible = constant});
}

Node *value_entry(Values *v, Slot slot, int bits) {
    return value_now(shared(v, &(Node){NODE_ENTRY, .slot = slot, .possible = bit_mask(bits)}));
}

static int word_bits(int bits) {
    return bits <= 32 ? 32 : 64;
}

static int host_bits(int bits) {
    return 8 * (int)cell_size(bits);
}

static uint64_t bits_up_to(UnsignedWide most, int bits) {
    return bit_mask(most > bit_mask(bits) ? bits : bits_needed((uint64_t)most));
}

static Node *operation(Values *v, IrOp op, int bits, Node *a, Node *b, uint64_t possible) {
    if (!possible)
        return value_constant(v, 0);
    return value_now(shared(v, &(Node){NODE_OPERATION, (uint8_t)op, (uint8_t)bits,
                                       .operands = {a, b}, .possible = possible}));
}

// An operation whose result is at most `most` before it wraps. One that
// cannot wrap is widened, which spares the host the masking.
static Node *wrapping(Values *v, IrOp op, int bits, Node *a, Node *b, UnsignedWide most) {
    int width = most <= bit_mask(bits) ? word_bits(bits) : bits;
    return operation(v, op, width, a, b, bits_up_to(most, bits));
}

// The constant on the right of `node`, if it is that operation with one.
static const Node *constant_of(const Node *node, IrOp op) {
    return is_operation(node, op) && is_constant(node->operands[1]) ? node->operands[1] : NULL;
}

static Node *apply(Values *v, IrOp op, int bits, Node *a, Node *b) {
    return value_apply(v, op, bits, bits, a, b);
}

static Node *apply_constant(Values *v, IrOp op, int bits, Node *a, uint64_t constant) {
    return apply(v, op, bits, a, value_constant(v, constant));
}

// A value that agrees with `a` in the bits `mask`, without the parts that only give other
// bits. So a bit of a status register costs nothing if it is replaced before it is read.
static Node *part_within(Values *v, Node *a, uint64_t mask, int depth) {
    if (!(a->possible & mask))
        return value_constant(v, 0);
    const Node *kept = constant_of(a, IR_AND);
    if (!depth || (!kept && !is_operation(a, IR_OR)))
        return a;
    Node *left = part_within(v, a->operands[0], kept ? mask & kept->constant : mask, depth - 1);
    if (kept && !(mask & left->possible & ~kept->constant))
        return left;
    Node *right = kept ? a->operands[1] : part_within(v, a->operands[1], mask, depth - 1);
    bool is_same = left == a->operands[0] && right == a->operands[1];
    return is_same ? a : apply(v, a->op, IR_MAX_BITS, left, right);
}

static Node *masked(Values *v, Node *a, uint64_t mask) {
    a = part_within(v, a, mask, MAX_SEARCH_DEPTH);
    if (is_constant(a))
        return value_constant(v, a->constant & mask);
    if (!(a->possible & ~mask))
        return a;
    const Node *inner = constant_of(a, IR_AND);
    if (inner)
        return masked(v, a->operands[0], mask & inner->constant);
    int bits = word_bits(bits_needed(mask & a->possible));
    return operation(v, IR_AND, bits, a, value_constant(v, mask & bit_mask(bits)),
                     a->possible & mask);
}

static Node *negated(Values *v, const Node *test) {
    if (is_constant(test))
        return value_constant(v, !test->constant);
    Test opposite = test->test;
    opposite.is_negated = !opposite.is_negated;
    return shared(v, &(Node){NODE_TEST, .test = opposite, .possible = 1,
                             .operands = {test->operands[0], test->operands[1]}});
}

// `high | low` as a rotation, if they are the two halves of one; otherwise NULL.
static Node *rotation(Values *v, Node *high, Node *low) {
    const Node *left = constant_of(high, IR_SHL), *right = constant_of(low, IR_LSHR);
    int bits = high->bits;
    if (!left || !right || high->operands[0] != low->operands[0] || bits != host_bits(bits) ||
        left->constant + right->constant != (uint64_t)bits ||
        low->operands[0]->possible > bit_mask(bits))
        return NULL;
    return shared(v, &(Node){NODE_ROTATE, .bits = (uint8_t)bits,
                             .operands = {high->operands[0], high->operands[1]},
                             .possible = high->possible | low->possible});
}

static Node *has_bits(Values *v, Node *a, uint64_t mask);

// A value of one bit is a constant if a guard has tested that bit.
static Node *settled(Values *v, Node *a) {
    Node *test = a->possible == 1 ? has_bits(v, a, 1) : a;
    return is_constant(test) ? test : a;
}

static Node *logical(Values *v, IrOp op, Node *a, Node *b) {
    if (op == IR_AND && is_constant(b))
        return masked(v, a, b->constant);
    if (a == b)
        return op == IR_XOR ? value_constant(v, 0) : a;
    if (is_constant(b) && !b->constant)
        return a;
    if (op == IR_XOR && a->kind == NODE_TEST && is_constant(b) && b->constant == 1)
        return value_now(negated(v, a));
    if (op == IR_XOR && is_constant(b) && constant_of(a, IR_XOR))
        return apply_constant(v, op, IR_MAX_BITS, a->operands[0],
                              a->operands[1]->constant ^ b->constant);
    Node *rotated = op == IR_AND              ? NULL
                    : is_operation(a, IR_SHL) ? rotation(v, a, b)
                                              : rotation(v, b, a);
    if (rotated)
        return rotated;
    uint64_t possible = op == IR_AND ? a->possible & b->possible : a->possible | b->possible;
    return operation(v, op, word_bits(bits_needed(possible)), a, b, possible);
}

static bool is_carry(const Node *node) {
    return node->kind == NODE_TEST && node->test.kind == TEST_BELOW;
}

// Whether it is a small shift, as of a subscript, that loses no bits which a sum would keep.
static bool is_scaled(const Node *node, int bits) {
    const Node *count = constant_of(node, IR_SHL);
    return count && count->constant <= 3 && node->bits == bits && bits == word_bits(bits);
}

static Node *sum(Values *v, int bits, Node *a, Node *b) {
    if (is_constant(b) && !b->constant)
        return a;
    const Node *inner = constant_of(a, IR_ADD);
    if (inner && is_constant(b) && a->bits == bits)
        return apply_constant(v, IR_ADD, bits, a->operands[0],
                              (inner->constant + b->constant) & bit_mask(bits));
    if (inner && a->bits == 64 && bits == 64) // so that the clock's constants come together
        return apply_constant(v, IR_ADD, bits, sum(v, bits, a->operands[0], b), inner->constant);
    if (is_carry(a) && !is_carry(b) && !is_constant(b))
        return sum(v, bits, b, a);
    UnsignedWide most = (UnsignedWide)a->possible + b->possible;
    int width = most <= bit_mask(bits) ? word_bits(bits) : bits;
    if (is_scaled(a, bits) && !is_scaled(b, bits) && !is_constant(b) && !is_carry(b))
        return sum(v, bits, b, a);
    if (is_scaled(b, bits))
        return value_now(shared(v, &(Node){NODE_ADD_SCALED, .bits = (uint8_t)width,
                                           .operands = {a, b->operands[0], b->operands[1]},
                                           .possible = bits_up_to(most, bits)}));
    if (!is_carry(b))
        return wrapping(v, IR_ADD, bits, a, b, most);
    return value_now(shared(v, &(Node){NODE_ADD_CARRY, .bits = (uint8_t)width, .test = b->test,
                                       .operands = {b->operands[0], b->operands[1], a},
                                       .possible = bits_up_to(most, bits)}));
}

static Node *sign_extended(Values *v, Node *a, int from_bits, int bits) {
    if (from_bits == bits || !(a->possible >> (from_bits - 1)))
        return a;
    if (is_constant(a))
        return value_constant(v, ir_apply(IR_SEXT, bits, from_bits, a->constant, 0));
    int width = word_bits(bits);
    Node *wide = shared(v, &(Node){NODE_OPERATION, IR_SEXT, (uint8_t)width, (uint8_t)from_bits,
                                   .operands = {a}, .possible = bit_mask(width)});
    return masked(v, wide, bit_mask(bits));
}

static Node *shifted_by_constant(Values *v, IrOp op, int bits, Node *a, uint64_t count) {
    if (!count)
        return a;
    if (count >= (uint64_t)bits)
        return value_constant(v, 0);
    Node *b = value_constant(v, count);
    if (op == IR_LSHR)
        return operation(v, op, word_bits(bits_needed(a->possible)), a, b, a->possible >> count);
    bool wraps = (UnsignedWide)a->possible << count > bit_mask(bits);
    return operation(v, op, wraps ? bits : word_bits(bits), a, b,
                     a->possible << count & bit_mask(bits));
}

static Node *is_below(Values *v, Node *a, uint64_t limit) {
    int bits = bits_needed(a->possible | limit);
    return value_apply(v, IR_ULT, 1, bits, a, value_constant(v, limit));
}

static Node *shifted(Values *v, IrOp op, int bits, Node *a, Node *b) {
    if (is_constant(b))
        return shifted_by_constant(v, op, bits, a, b->constant);
    int width = word_bits(bits);
    Node *count = masked(v, b, (uint64_t)width - 1);
    Node *result = operation(v, op, op == IR_SHL ? bits : width, a, count, bit_mask(bits));
    return value_select(v, is_below(v, b, (uint64_t)width), result, value_constant(v, 0));
}

static Node *shifted_with_sign(Values *v, int bits, Node *a, Node *b) {
    int width = word_bits(bits);
    Node *most = value_constant(v, (uint64_t)width - 1);
    Node *count = value_select(v, is_below(v, b, (uint64_t)width), b, most);
    Node *wide = sign_extended(v, a, bits, width);
    return masked(v, operation(v, IR_ASHR, width, wide, count, bit_mask(width)), bit_mask(bits));
}

static Node *product(Values *v, int bits, Node *a, Node *b) {
    if (is_constant(b) && !b->constant)
        return b;
    if (is_constant(b) && is_power_of_two(b->constant))
        return shifted_by_constant(v, IR_SHL, bits, a, (uint64_t)__builtin_ctzll(b->constant));
    return wrapping(v, IR_MUL, bits, a, b, (UnsignedWide)a->possible * b->possible);
}

static Node *high_product(Values *v, IrOp op, int bits, Node *a, Node *b) {
    if (op == IR_SMULH)
        b = sign_extended(v, b, bits, 64);
    Node *high = NULL;
    if (bits > 32) {
        a = apply_constant(v, IR_SHL, 64, a, (uint64_t)(64 - bits));
        high = operation(v, op, 64, a, b, UINT64_MAX);
    } else {
        a = op == IR_SMULH ? sign_extended(v, a, bits, 64) : a;
        high = apply_constant(v, IR_LSHR, 64, apply(v, IR_MUL, 64, a, b), (uint64_t)bits);
    }
    return masked(v, high, bit_mask(bits));
}

static Node *divided(Values *v, IrOp op, int bits, Node *a, Node *b) {
    int width = word_bits(bits);
    if (op == IR_SDIV || op == IR_SREM) {
        a = sign_extended(v, a, bits, width);
        b = sign_extended(v, b, bits, width);
        return masked(v, operation(v, op, width, a, b, bit_mask(width)), bit_mask(bits));
    }
    if (!is_constant(b) || !is_power_of_two(b->constant))
        return operation(v, op, width, a, b, bits_up_to(a->possible, bits));
    if (op == IR_UREM)
        return masked(v, a, b->constant - 1);
    return apply_constant(v, IR_LSHR, bits, a, (uint64_t)__builtin_ctzll(b->constant));
}

static Node *tested(Values *v, TestKind kind, int bits, Node *a, Node *b) {
    return value_now(shared(v, &(Node){NODE_TEST, .test = {(uint8_t)kind, (uint8_t)bits},
                                       .operands = {a, b}, .possible = 1}));
}

static Node *opposite(Values *v, Node *test) {
    return value_now(negated(v, test));
}

static Node *equality(Values *v, int bits, Node *a, Node *b);

// Whether `a & mask` is not 0, asked of the values that `a` was made from.
static Node *has_bits(Values *v, Node *a, uint64_t mask) {
    a = value_now(part_within(v, a, mask, MAX_SEARCH_DEPTH));
    mask &= a->possible;
    if (!mask || is_constant(a))
        return value_constant(v, mask != 0);
    if (a->kind == NODE_TEST)
        return a;
    Node *left = a->operands[0], *right = a->operands[1];
    if (constant_of(a, IR_LSHR))
        return has_bits(v, left, mask << right->constant);
    if (constant_of(a, IR_SHL))
        return has_bits(v, left, mask >> right->constant);
    if (constant_of(a, IR_AND))
        return has_bits(v, left, mask);
    if (constant_of(a, IR_XOR) && is_power_of_two(mask))
        return right->constant & mask ? opposite(v, has_bits(v, left, mask))
                                      : has_bits(v, left, mask);
    bool is_difference = is_operation(a, IR_SUB);
    if (is_difference && a->bits == host_bits(a->bits) && mask == (uint64_t)1 << (a->bits - 1))
        return tested(v, TEST_DIFFERENCE_NEGATIVE, a->bits, left, right);
    if (mask != a->possible)
        return tested(v, TEST_SHARES_BITS, mask >> 8 ? word_bits(bits_needed(mask)) : 8, a,
                      value_constant(v, mask));
    if (is_difference)
        return opposite(v, equality(v, a->bits, left, right));
    return opposite(v,
                    tested(v, TEST_EQUAL, host_bits(bits_needed(mask)), a, value_constant(v, 0)));
}

static Node *equality(Values *v, int bits, Node *a, Node *b) {
    if (is_constant(a) && !is_constant(b))
        return equality(v, bits, b, a);
    if (a == b || (is_constant(b) && b->constant & ~a->possible))
        return value_constant(v, a == b);
    if (is_constant(b) && !b->constant)
        return opposite(v, has_bits(v, a, UINT64_MAX));
    return tested(v, TEST_EQUAL, host_bits(bits), a, b);
}

static Node *below(Values *v, int bits, Node *a, Node *b) {
    if (a == b)
        return value_constant(v, 0);
    // The carry of a sum with a constant can be told without the sum.
    const Node *added = constant_of(a, IR_ADD);
    if (added && a->bits == bits && (a->operands[0] == b || added == b))
        return below(v, bits, value_constant(v, bit_mask(bits) - added->constant), a->operands[0]);
    if (is_constant(b) && (a->possible < b->constant || !b->constant))
        return value_constant(v, b->constant != 0);
    if (is_constant(a) && a->constant >= b->possible)
        return value_constant(v, 0);
    if (is_constant(a))
        return opposite(v, below(v, bits, b, value_constant(v, a->constant + 1)));
    return tested(v, TEST_BELOW, host_bits(bits), a, b);
}

// At an odd width, the operands are moved up to where the host has its sign bit.
static Node *signed_test(Values *v, TestKind kind, int bits, Node *a, Node *b) {
    int width = bits == host_bits(bits) ? bits : word_bits(bits);
    a = apply_constant(v, IR_SHL, width, a, (uint64_t)(width - bits));
    b = apply_constant(v, IR_SHL, width, b, (uint64_t)(width - bits));
    if (kind == TEST_LESS && is_constant(a) && a->constant != bit_mask(width - 1)) {
        Node *least = value_constant(v, (a->constant + 1) & bit_mask(width));
        return opposite(v, tested(v, kind, width, b, least));
    }
    return tested(v, kind, width, a, b);
}

Node *value_apply(Values *v, IrOp op, int bits, int operand_bits, Node *a, Node *b) {
    bool is_binary = ir_ops[op].operand_count == 2;
    if (is_constant(a) && (!is_binary || is_constant(b)))
        return value_constant(
            v, ir_apply(op, bits, operand_bits, a->constant, is_binary ? b->constant : 0));
    if (is_constant(a) && ir_ops[op].commutes)
        return value_apply(v, op, bits, operand_bits, b, a);
    switch (op) {
    case IR_NOT: return apply_constant(v, IR_XOR, bits, a, bit_mask(bits));
    case IR_NEG: return apply(v, IR_SUB, bits, value_constant(v, 0), a);
    case IR_SEXT: return sign_extended(v, a, operand_bits, bits);
    case IR_TRUNC: return settled(v, masked(v, a, bit_mask(bits)));
    case IR_ADD: return sum(v, bits, a, b);
    case IR_SUB:
        if (is_constant(b) && !b->constant)
            return a;
        return operation(v, op, bits, a, b, a == b ? 0 : bit_mask(bits));
    case IR_MUL: return product(v, bits, a, b);
    case IR_UMULH:
    case IR_SMULH: return high_product(v, op, bits, a, b);
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: return divided(v, op, bits, a, b);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return settled(v, logical(v, op, a, b));
    case IR_SHL:
    case IR_LSHR: return shifted(v, op, bits, a, b);
    case IR_ASHR: return shifted_with_sign(v, bits, a, b);
    case IR_EQ: return equality(v, operand_bits, a, b);
    case IR_NE: return opposite(v, equality(v, operand_bits, a, b));
    case IR_ULT: return below(v, operand_bits, a, b);
    case IR_ULE: return opposite(v, below(v, operand_bits, b, a));
    case IR_SLT: return signed_test(v, TEST_LESS, operand_bits, a, b);
    case IR_SLE: return opposite(v, signed_test(v, TEST_LESS, operand_bits, b, a));
    case IR_ADD_OVERFLOWS:
        if (is_constant(b) && !b->constant)
            return b;
        return signed_test(v, TEST_SUM_OVERFLOWS, operand_bits, a, b);
    case IR_SUB_OVERFLOWS: return signed_test(v, TEST_DIFFERENCE_OVERFLOWS, operand_bits, a, b);
    default: return a;
    }
}

Node *value_as_test(Values *v, Node *a, bool is_negated) {
    Node *test = has_bits(v, a, UINT64_MAX);
    return is_negated ? opposite(v, test) : test;
}

Node *value_select(Values *v, Node *condition, Node *yes, Node *no) {
    Node *test = value_as_test(v, condition, false);
    if (is_constant(test) || yes == no)
        return is_constant(test) && test->constant ? yes : no;
    if (is_constant(yes) && is_constant(no) && (yes->constant | no->constant) == 1)
        return yes->constant ? test : opposite(v, test);
    if (no->kind == NODE_SELECT && no->operands[0] == test->operands[0] &&
        no->operands[1] == test->operands[1] && no->test.kind == test->test.kind &&
        no->test.bits == test->test.bits)
        return value_select(v, test, yes,
                            no->operands[no->test.is_negated == test->test.is_negated ? 3 : 2]);
    // Counting up on a condition, as extra cycles do, needs no choice.
    if (constant_of(yes, IR_ADD) && yes->operands[0] == no && yes->operands[1]->constant == 1)
        return apply(v, IR_ADD, yes->bits, no, test);
    const Node *more = constant_of(yes, IR_ADD), *less = constant_of(no, IR_ADD);
    if (more && less && yes->bits == 64 && no->bits == 64 && yes->operands[0] == no->operands[0] &&
        more->constant == less->constant + 1)
        return apply(v, IR_ADD, 64, no, test);
    return shared(v, &(Node){NODE_SELECT, .test = test->test,
                             .operands = {test->operands[0], test->operands[1], yes, no},
                             .possible = yes->possible | no->possible});
}

Node *value_swap_bytes(Values *v, Node *a, int bits) {
    if (is_constant(a))
        return value_constant(v, __builtin_bswap64(a->constant) >> (64 - bits));
    return shared(v, &(Node){NODE_SWAP_BYTES, .bits = (uint8_t)bits, .operands = {a},
                             .possible = bit_mask(bits)});
}

static void learn(Values *v, Node *node, uint64_t constant) {
    if (node->known || is_constant(node))
        return;
    node->known = value_constant(v, constant);
    PUSH(v->arena, v->assumed, node);
}

static void assume_bits(Values *v, Node *a, uint64_t mask, bool has_some) {
    Node *test = has_bits(v, a, mask);
    if (!is_constant(test))
        value_assume(v, has_some ? test : negated(v, test));
}

// What follows for the operands of `a` from its being `constant`.
static void assume_parts(Values *v, Node *a, uint64_t constant) {
    const Node *mask = constant_of(a, IR_AND);
    if (mask && __builtin_popcountll(mask->constant) <= MAX_ASSUMED_BITS) {
        for (uint64_t rest = mask->constant; rest; rest &= rest - 1)
            assume_bits(v, a->operands[0], rest & -rest, constant & rest & -rest);
    } else if (is_operation(a, constant ? IR_AND : IR_OR)) {
        assume_bits(v, a->operands[0], UINT64_MAX, constant);
        assume_bits(v, a->operands[1], UINT64_MAX, constant);
    }
}

void value_assume(Values *v, Node *test) {
    Node *a = test->operands[0], *b = test->operands[1];
    learn(v, test, 1);
    learn(v, negated(v, test), 0);
    if (test->test.kind != TEST_EQUAL || !is_constant(b))
        return;
    if (test->test.is_negated && (a->possible != 1 || b->constant > 1))
        return;
    uint64_t constant = b->constant ^ test->test.is_negated;
    assume_parts(v, a, constant);
    learn(v, a, constant);
}

void values_retract(Values *v, size_t count) {
    while (v->assumed.count > count)
        v->assumed.items[--v->assumed.count]->known = NULL;
}
