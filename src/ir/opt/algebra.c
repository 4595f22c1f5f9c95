// Rules for arithmetic. Constants and addresses move outward in sums, where they meet, and where an
// access can take them as its offset.
#include "ir/opt/algebra.h"

enum { DEEPEST_LOOK = 3 };

static uint64_t zeros_of(const SsaValue *value, int depth) {
    uint64_t mask = bit_mask(value->bits), count;
    if (value->bits > IR_MAX_BITS)
        return 0;
    if (value->kind == SSA_CONSTANT)
        return ~value->constant & mask;
    if (value->kind == SSA_LOAD && !value->access.is_signed)
        return mask & ~bit_mask(value->access.bits);
    if (value->kind != SSA_OPERATION || !depth--)
        return 0;
    SsaValue *const *operands = value->operands;
    if (has_constant(value, IR_SHL, &count) && count < (uint64_t)value->bits)
        return ~(~zeros_of(operands[0], depth) << count) & mask;
    if (has_constant(value, IR_LSHR, &count) && count < (uint64_t)value->bits)
        return ~((~zeros_of(operands[0], depth) & mask) >> count) & mask;
    switch (value->op) {
    case IR_ZEXT: return zeros_of(operands[0], depth) | (mask & ~bit_mask(operands[0]->bits));
    case IR_TRUNC: return zeros_of(operands[0], depth) & mask;
    case IR_AND: return zeros_of(operands[0], depth) | zeros_of(operands[1], depth);
    case IR_OR:
    case IR_XOR: return zeros_of(operands[0], depth) & zeros_of(operands[1], depth);
    case IR_SELECT: return zeros_of(operands[1], depth) & zeros_of(operands[2], depth);
    default: return 0;
    }
}

uint64_t known_zeros(const SsaValue *value) {
    return zeros_of(value, DEEPEST_LOOK);
}

// Whether rewriting its one user would leave it unused.
static bool is_private(const SsaValue *value) {
    return value->use_count <= 1;
}

static bool has_offset(const SsaValue *value) {
    return ssa_is_operation(value, IR_ADD) && ssa_is_placeless(value->operands[1]) &&
           !ssa_is_placeless(value->operands[0]);
}

static SsaValue *rewrite_sum(Simplifier *s, SsaValue *a, SsaValue *b) {
    if (has_offset(a) && ssa_is_placeless(b) && b->kind != SSA_UNDEFINED) {
        SsaValue *offset = a->operands[1];
        // Where an address needs a register, it is best shared by the offsets from it.
        bool keeps_base = s->o->is_legal && ssa_is_address(offset) && !is_private(a) &&
                          !opt_is_free_offset(s->o, offset);
        if (!keeps_base && (b->kind == SSA_CONSTANT || offset->kind == SSA_CONSTANT))
            return binary(s, IR_ADD, a->operands[0], binary(s, IR_ADD, offset, b));
    }
    if (ssa_is_placeless(b)) {
        if (b->kind == SSA_CONSTANT && ssa_is_operation(a, IR_SUB) && is_private(a) &&
            a->operands[0]->kind == SSA_CONSTANT)
            return binary(s, IR_SUB, binary(s, IR_ADD, a->operands[0], b), a->operands[1]);
        return NULL;
    }
    for (int side = 0; side < 2; side++) {
        SsaValue *one = side ? b : a, *other = side ? a : b;
        if (ssa_is_operation(one, IR_NEG) && can_use(s, IR_SUB))
            return binary(s, IR_SUB, other, one->operands[0]);
        if (ssa_is_operation(one, IR_SUB) && one->operands[1] == other)
            return one->operands[0];
        if (has_offset(one) && is_private(one) && one->block == s->b.block && one != other &&
            !s->o->is_legal)
            return binary(s, IR_ADD, binary(s, IR_ADD, one->operands[0], other), one->operands[1]);
    }
    return NULL;
}

static SsaValue *rewrite_difference(Simplifier *s, SsaValue *a, SsaValue *b) {
    uint64_t constant;
    if (ssa_same(a, b))
        return number_like(s, a, 0);
    if (b->kind == SSA_CONSTANT)
        return with_number(s, IR_ADD, a, -b->constant);
    if (ssa_is_constant(a, 0) && can_use(s, IR_NEG))
        return unary(s, IR_NEG, b);
    if (ssa_is_operation(b, IR_NEG))
        return binary(s, IR_ADD, a, b->operands[0]);
    if (a->kind == SSA_ADDRESS && b->kind == SSA_ADDRESS && a->symbol == b->symbol)
        return number_like(s, a, (uint64_t)a->offset - (uint64_t)b->offset);
    for (int side = 0; side < 2 && ssa_is_operation(a, IR_ADD); side++)
        if (ssa_same(a->operands[side], b))
            return a->operands[!side];
    if (ssa_is_operation(b, IR_SUB) && ssa_same(b->operands[0], a))
        return b->operands[1];
    if (s->o->is_legal)
        return NULL;
    if (has_constant(a, IR_ADD, &constant) && is_private(a))
        return with_number(s, IR_ADD, binary(s, IR_SUB, a->operands[0], b), constant);
    if (has_constant(b, IR_ADD, &constant) && is_private(b) && !ssa_is_address(a))
        return with_number(s, IR_ADD, binary(s, IR_SUB, a, b->operands[0]), -constant);
    return NULL;
}

// `a` times `factor`, which `op` does with `b`.
static SsaValue *rewrite_scaling(Simplifier *s, IrOp op, SsaValue *a, SsaValue *b,
                                 uint64_t factor) {
    uint64_t constant;
    if (has_constant(a, IR_MUL, &constant))
        return with_number(s, IR_MUL, a->operands[0], constant * factor);
    if (op == IR_MUL && has_constant(a, IR_SHL, &constant) && constant < (uint64_t)a->bits)
        return with_number(s, IR_MUL, a->operands[0], factor << constant);
    if (has_constant(a, IR_ADD, &constant) && is_private(a) && !s->o->is_legal)
        return with_number(s, IR_ADD, binary(s, op, a->operands[0], b), constant * factor);
    return NULL;
}

static SsaValue *rewrite_product(Simplifier *s, SsaValue *a, SsaValue *b) {
    if (b->kind != SSA_CONSTANT)
        return NULL;
    if (is_power_of_two(b->constant))
        return with_number(s, IR_SHL, a, (uint64_t)__builtin_ctzll(b->constant));
    if (b->constant == bit_mask(a->bits) && can_use(s, IR_NEG))
        return unary(s, IR_NEG, a);
    return rewrite_scaling(s, IR_MUL, a, b, b->constant);
}

static SsaValue *rewrite_shift(Simplifier *s, IrOp op, SsaValue *a, SsaValue *b) {
    uint64_t bits = (uint64_t)a->bits, mask = bit_mask(a->bits), inner;
    if (b->kind != SSA_CONSTANT || b->constant >= bits)
        return NULL;
    uint64_t count = b->constant, zeros = known_zeros(a);
    if (has_constant(a, op, &inner) && inner < bits)
        return inner + count < bits ? with_number(s, op, a->operands[0], inner + count)
               : op == IR_ASHR      ? with_number(s, op, a->operands[0], bits - 1)
                                    : number_like(s, a, 0);
    if (op == IR_ASHR)
        return zeros >> (bits - 1) ? binary(s, IR_LSHR, a, b) : NULL;
    if (!ir_apply(op, a->bits, a->bits, ~zeros & mask, count))
        return number_like(s, a, 0);
    // A machine may do two shifts faster than it loads their mask.
    uint64_t kept = ir_apply(op, a->bits, a->bits, mask, count);
    if (has_constant(a, op == IR_SHL ? IR_LSHR : IR_SHL, &inner) && inner == count) {
        if ((known_zeros(a->operands[0]) | kept) == mask)
            return a->operands[0];
        if (!s->o->is_legal)
            return with_number(s, IR_AND, a->operands[0], kept);
    }
    return op == IR_SHL ? rewrite_scaling(s, op, a, b, (uint64_t)1 << count) : NULL;
}

static bool has_operand(const SsaValue *value, IrOp op, const SsaValue *operand) {
    return ssa_is_operation(value, op) &&
           (value->operands[0] == operand || value->operands[1] == operand);
}

static SsaValue *rewrite_bitwise_constant(Simplifier *s, IrOp op, SsaValue *a, uint64_t constant) {
    uint64_t mask = bit_mask(a->bits), inner;
    if (has_constant(a, op, &inner))
        return with_number(s, op, a->operands[0], ir_apply(op, a->bits, a->bits, inner, constant));
    if (op == IR_XOR && constant == mask && (a->bits == 1 || can_use(s, IR_NOT)))
        return unary(s, IR_NOT, a);
    if (op == IR_XOR && constant == 1 && ssa_is_operation(a, IR_ZEXT) && is_private(a) &&
        ssa_is_comparison(a->operands[0]) && !s->o->is_legal)
        return resized(s, IR_ZEXT, opposite_test(s, a->operands[0]), a->bits);
    if (op != IR_AND)
        return NULL;
    uint64_t possible = ~known_zeros(a) & mask;
    return !(possible & ~constant) ? a : !(possible & constant) ? number_like(s, a, 0) : NULL;
}

static SsaValue *rewrite_bitwise(Simplifier *s, IrOp op, SsaValue *a, SsaValue *b) {
    if (ssa_same(a, b))
        return op == IR_XOR ? number_like(s, a, 0) : a;
    if (b->kind == SSA_CONSTANT)
        return rewrite_bitwise_constant(s, op, a, b->constant);
    for (int side = 0; side < 2; side++) {
        SsaValue *one = side ? b : a, *other = side ? a : b;
        if (has_operand(one, op, other))
            return op != IR_XOR ? one : one->operands[one->operands[0] == other];
        if (op != IR_XOR && has_operand(one, op == IR_AND ? IR_OR : IR_AND, other))
            return other;
    }
    if (ssa_is_operation(a, IR_ZEXT) && ssa_is_operation(b, IR_ZEXT) && is_private(a) &&
        is_private(b) && a->operands[0]->bits == b->operands[0]->bits && !s->o->is_legal)
        return resized(s, IR_ZEXT, binary(s, op, a->operands[0], b->operands[0]), a->bits);
    return NULL;
}

static bool is_extension(const SsaValue *value) {
    return ssa_is_operation(value, IR_ZEXT) || ssa_is_operation(value, IR_SEXT);
}

static bool narrows_for_nothing(const SsaValue *value, int bits) {
    return value->kind == SSA_CONSTANT || (is_extension(value) && value->operands[0]->bits <= bits);
}

static SsaValue *rewrite_truncation(Simplifier *s, SsaValue *a, int bits) {
    if (a->kind != SSA_OPERATION)
        return NULL;
    SsaValue *const *operands = a->operands;
    if (is_extension(a) || a->op == IR_TRUNC)
        return resized(s, a->op, operands[0], bits);
    bool keeps_low_bits = ir_ops[a->op].associates || a->op == IR_SUB;
    if (keeps_low_bits && is_private(a) && a->bits > s->o->traits->word_bits &&
        (narrows_for_nothing(operands[0], bits) || narrows_for_nothing(operands[1], bits))) {
        SsaValue *left = resized(s, IR_ZEXT, operands[0], bits);
        return binary(s, a->op, left, resized(s, IR_ZEXT, operands[1], bits));
    }
    return NULL;
}

static SsaValue *rewrite_division(Simplifier *s, IrOp op, SsaValue *a, const SsaValue *b) {
    if (b->kind != SSA_CONSTANT || !is_power_of_two(b->constant))
        return NULL;
    if (op == IR_UDIV)
        return s->o->traits->lacks_right_shift
                   ? NULL
                   : with_number(s, IR_LSHR, a, (uint64_t)__builtin_ctzll(b->constant));
    return can_use(s, IR_AND) ? with_number(s, IR_AND, a, b->constant - 1) : NULL;
}

SsaValue *rewrite_arithmetic(Simplifier *s, const SsaValue *value) {
    IrOp op = value->op;
    SsaValue *a = value->operands[0], *b = value->operands[value->operand_count - 1];
    switch (op) {
    case IR_NOT:
        if (ssa_is_comparison(a) && is_private(a))
            return opposite_test(s, a);
        return ssa_is_operation(a, op) ? a->operands[0] : NULL;
    case IR_NEG:
        if (ssa_is_operation(a, IR_SUB) && is_private(a))
            return binary(s, IR_SUB, a->operands[1], a->operands[0]);
        return ssa_is_operation(a, op) ? a->operands[0] : NULL;
    case IR_ZEXT:
    case IR_SEXT:
        if (ssa_is_operation(a, op) || ssa_is_operation(a, IR_ZEXT))
            return resized(s, a->op, a->operands[0], value->bits);
        return NULL;
    case IR_TRUNC: return rewrite_truncation(s, a, value->bits);
    case IR_ADD: return rewrite_sum(s, a, b);
    case IR_SUB: return rewrite_difference(s, a, b);
    case IR_MUL: return rewrite_product(s, a, b);
    case IR_UDIV:
    case IR_UREM: return rewrite_division(s, op, a, b);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return rewrite_bitwise(s, op, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return rewrite_shift(s, op, a, b);
    default: return NULL;
    }
}
