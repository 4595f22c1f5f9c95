// The intrinsics on integers, of any width.
#include "ir/legal/byte_order.h"
#include "llvm/translator.h"

// The name of a signed or unsigned intrinsic starts with `s` or `u`.
static bool is_signed(const Lane *lane) {
    return *lane->name == 's';
}

SsaValue *all_ones(Translator *t, int bits) {
    return ssa_unary(t->b, IR_NOT, number(t, bits, 0));
}

SsaValue *sign_bit(Translator *t, int bits) {
    return with(t, IR_SHL, number(t, bits, 1), (uint64_t)bits - 1);
}

static SsaValue *sign_of(Translator *t, SsaValue *x) {
    return with(t, IR_ASHR, x, (uint64_t)x->bits - 1);
}

static SsaValue *is_less(Translator *t, const Lane *lane, SsaValue *x, SsaValue *y) {
    return apply(t, is_signed(lane) ? IR_SLT : IR_ULT, x, y);
}

static SsaValue *least(Translator *t, Lane *lane, IrOp op) {
    return ssa_select(t->b, apply(t, op, lane->x, lane->y), lane->x, lane->y);
}

static SsaValue *greatest(Translator *t, Lane *lane, IrOp op) {
    return ssa_select(t->b, apply(t, op, lane->y, lane->x), lane->x, lane->y);
}

static SsaValue *order(Translator *t, Lane *lane, IrOp op) {
    int bits = lane_bits(t, lane->to);
    SsaValue *above = resized(t, apply(t, op, lane->y, lane->x), bits);
    return apply(t, IR_SUB, above, resized(t, apply(t, op, lane->x, lane->y), bits));
}

static SsaValue *absolute(Translator *t, Lane *lane, IrOp op) {
    SsaValue *sign = sign_of(t, lane->x);
    return apply(t, op, apply(t, IR_XOR, lane->x, sign), sign);
}

static SsaValue *plain(Translator *t, Lane *lane, IrOp op) {
    return apply(t, op, lane->x, lane->y);
}

static SsaValue *with_overflow(Translator *t, Lane *lane, IrOp op) {
    SsaValue *x = lane->x, *y = lane->y, *result = apply(t, op, x, y);
    if (op == IR_MUL) {
        SsaValue *high = apply(t, is_signed(lane) ? IR_SMULH : IR_UMULH, x, y);
        lane->second_result =
            apply(t, IR_NE, high, is_signed(lane) ? sign_of(t, result) : number(t, x->bits, 0));
    } else if (is_signed(lane)) {
        lane->second_result = apply(t, op == IR_ADD ? IR_ADD_OVERFLOWS : IR_SUB_OVERFLOWS, x, y);
    } else {
        lane->second_result = op == IR_ADD ? is_less(t, lane, result, x) : is_less(t, lane, x, y);
    }
    return result;
}

// A signed sum, difference or shift overflows on the side of its first operand.
static SsaValue *saturated(Translator *t, Lane *lane, IrOp op) {
    SsaValue *x = lane->x, *result;
    if (op == IR_SHL) {
        result = apply(t, op, x, lane->y);
        lane->second_result =
            apply(t, IR_NE, apply(t, is_signed(lane) ? IR_ASHR : IR_LSHR, result, lane->y), x);
    } else {
        result = with_overflow(t, lane, op);
    }
    SsaValue *limit = op == IR_SUB ? number(t, x->bits, 0) : all_ones(t, x->bits);
    if (is_signed(lane))
        limit = apply(t, IR_XOR, sign_of(t, x), ssa_unary(t->b, IR_NOT, sign_bit(t, x->bits)));
    return ssa_select(t->b, lane->second_result, limit, result);
}

// Shifts `x` and `y`, joined, and gives the half that is shifted towards.
static SsaValue *funnel(Translator *t, Lane *lane, IrOp forth) {
    uint64_t bits = (uint64_t)lane->x->bits;
    IrOp back = forth == IR_SHL ? IR_LSHR : IR_SHL;
    SsaValue *own = forth == IR_SHL ? lane->x : lane->y,
             *other = forth == IR_SHL ? lane->y : lane->x;
    SsaValue *count = lane->z->kind == SSA_CONSTANT ? number(t, (int)bits, lane->z->constant % bits)
                      : is_power_of_two(bits)       ? with(t, IR_AND, lane->z, bits - 1)
                                                    : with(t, IR_UREM, lane->z, bits);
    if (ssa_is_constant(count, 0))
        return own;
    if (count->kind == SSA_CONSTANT)
        other = with(t, back, other, bits - count->constant);
    else if (own == other && is_power_of_two(bits))
        other = apply(t, back, own, with(t, IR_AND, ssa_unary(t->b, IR_NEG, lane->z), bits - 1));
    else // no one shift can be by the whole width
        other = apply(t, back, with(t, back, other, 1),
                      apply(t, IR_SUB, number(t, (int)bits, bits - 1), count));
    return apply(t, IR_OR, apply(t, forth, own, count), other);
}

static SsaValue *swap_bytes(Translator *t, Lane *lane, IrOp op) {
    (void)op;
    return ssa_swap_bytes(t->b, lane->x);
}

static SsaValue *in_each_byte(Translator *t, int bits, uint64_t byte) {
    SsaValue *part = number(t, bits, UINT64_MAX / 0xff * byte), *sum = part;
    for (int low = 64; low < bits; low += 64)
        sum = apply(t, IR_OR, sum, with(t, IR_SHL, part, (uint64_t)low));
    return sum;
}

static SsaValue *reverse_bits(Translator *t, Lane *lane, IrOp op) {
    static const uint8_t masks[] = {0x55, 0x33, 0x0f};
    int bits = (int)round_up((uint64_t)lane->x->bits, 8);
    SsaValue *x = ssa_swap_bytes(t->b, resized(t, lane->x, bits));
    for (unsigned i = 0; i < COUNT(masks); i++) {
        SsaValue *mask = in_each_byte(t, bits, masks[i]);
        SsaValue *up = with(t, IR_SHL, apply(t, IR_AND, x, mask), 1U << i);
        x = apply(t, op, up, apply(t, IR_AND, with(t, IR_LSHR, x, 1U << i), mask));
    }
    return resized(t, with(t, IR_LSHR, x, (uint64_t)(bits - lane->x->bits)), lane->x->bits);
}

// Counts in `x` as in a number of 32 or 64 bits, and gives an `int`.
static SsaValue *count_by_library(Translator *t, const char *name, SsaValue *x) {
    return call_library(t, arena_printf(t->scratch, "__%s%s2", name, x->bits > 32 ? "di" : "si"),
                        t->address_bits, resized(t, x, x->bits > 32 ? 64 : 32), NULL);
}

static SsaValue *above_64(Translator *t, SsaValue *x) {
    return resized(t, with(t, IR_LSHR, x, 64), x->bits - 64);
}

SsaValue *leading_zeros(Translator *t, SsaValue *x) {
    if (x->bits <= 64)
        return with(t, IR_SUB, count_by_library(t, "clz", x),
                    (uint64_t)((x->bits > 32 ? 64 : 32) - x->bits));
    SsaValue *high = above_64(t, x), *in_high = leading_zeros(t, high);
    SsaValue *in_low = leading_zeros(t, resized(t, x, 64));
    return ssa_select(t->b, with(t, IR_EQ, high, 0), apply(t, IR_ADD, in_high, in_low), in_high);
}

static SsaValue *trailing_zeros(Translator *t, SsaValue *x) {
    int bits = x->bits > 32 ? 64 : 32;
    if (x->bits < bits)
        x = with(t, IR_OR, resized(t, x, bits), (uint64_t)1 << x->bits);
    if (x->bits <= 64)
        return count_by_library(t, "ctz", x);
    SsaValue *low = resized(t, x, 64), *in_low = trailing_zeros(t, low);
    SsaValue *in_all = with(t, IR_ADD, trailing_zeros(t, above_64(t, x)), 64);
    return ssa_select(t->b, with(t, IR_EQ, low, 0), in_all, in_low);
}

static SsaValue *ones(Translator *t, SsaValue *x) {
    SsaValue *in_low = count_by_library(t, "popcount", x);
    return x->bits > 64 ? apply(t, IR_ADD, in_low, ones(t, above_64(t, x))) : in_low;
}

// `op` says from which end.
static SsaValue *count_bits(Translator *t, Lane *lane, IrOp op) {
    SsaValue *x = lane->x;
    return resized(t,
                   op == IR_SHL    ? leading_zeros(t, x)
                   : op == IR_LSHR ? trailing_zeros(t, x)
                                   : ones(t, x),
                   x->bits);
}

SsaValue *integer_intrinsic(Translator *t, Lane *lane) {
    static const struct {
        const char *name;
        SsaValue *(*compute)(Translator *t, Lane *lane, IrOp op);
        IrOp op;
    } all[] = {
        {"smin", least, IR_SLT},
        {"umin", least, IR_ULT},
        {"smax", greatest, IR_SLT},
        {"umax", greatest, IR_ULT},
        {"scmp", order, IR_SLT},
        {"ucmp", order, IR_ULT},
        {"abs", absolute, IR_SUB},
        {"fshl", funnel, IR_SHL},
        {"fshr", funnel, IR_LSHR},
        {"ptrmask", plain, IR_AND},
        {"bswap", swap_bytes},
        {"bitreverse", reverse_bits, IR_OR},
        {"ctlz", count_bits, IR_SHL},
        {"cttz", count_bits, IR_LSHR},
        {"ctpop", count_bits},
        {"sadd.with.overflow", with_overflow, IR_ADD},
        {"uadd.with.overflow", with_overflow, IR_ADD},
        {"ssub.with.overflow", with_overflow, IR_SUB},
        {"usub.with.overflow", with_overflow, IR_SUB},
        {"smul.with.overflow", with_overflow, IR_MUL},
        {"umul.with.overflow", with_overflow, IR_MUL},
        {"sadd.sat", saturated, IR_ADD},
        {"uadd.sat", saturated, IR_ADD},
        {"ssub.sat", saturated, IR_SUB},
        {"usub.sat", saturated, IR_SUB},
        {"sshl.sat", saturated, IR_SHL},
        {"ushl.sat", saturated, IR_SHL},
        // The steps of reductions.
        {"add", plain, IR_ADD},
        {"mul", plain, IR_MUL},
        {"and", plain, IR_AND},
        {"or", plain, IR_OR},
        {"xor", plain, IR_XOR},
    };
    for (size_t i = 0; i < COUNT(all); i++)
        if (strcmp(lane->name, all[i].name) == 0)
            return all[i].compute(t, lane, all[i].op);
    return NULL;
}
