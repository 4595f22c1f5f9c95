// Integers of any width. One of at most 64 bits is one limb, and gets the plain operation.
#include "jv/front/lower.h"

static int limb_count(int bits) {
    return (bits + JV_LIMB_BITS - 1) / JV_LIMB_BITS;
}

static int width_of_limb(int bits, int limb) {
    return MIN(bits - limb * JV_LIMB_BITS, JV_LIMB_BITS);
}

Bits jv_zero_bits(Lowerer *l, int bits) {
    Bits zero = {NEW_ARRAY(l->arena, const IrExpr *, limb_count(bits)), bits};
    for (int i = 0; i < limb_count(bits); i++)
        zero.limbs[i] = number_of(l, width_of_limb(bits, i), 0);
    return zero;
}

// With whole limbs that are cheap to repeat, and the one that fills those above.
typedef struct {
    const IrExpr **limbs, *filler;
    int count;
} Spread;

static Spread spread(Lowerer *l, Bits x, bool is_signed) {
    Spread s = {NEW_ARRAY(l->arena, const IrExpr *, limb_count(x.bits)),
                .count = limb_count(x.bits)};
    l->f->work += (uint64_t)s.count;
    for (int i = 0; i < s.count; i++)
        s.limbs[i] = ir_resize(l->arena, jv_once(l, x.limbs[i]), JV_LIMB_BITS, is_signed);
    s.filler = is_signed ? with(l, IR_ASHR, s.limbs[s.count - 1], JV_LIMB_BITS - 1)
                         : number_of(l, JV_LIMB_BITS, 0);
    return s;
}

static const IrExpr *limb_at(const Lowerer *l, const Spread *s, int i) {
    return i < 0 ? number_of(l, JV_LIMB_BITS, 0) : i < s->count ? s->limbs[i] : s->filler;
}

static void set_limb(Lowerer *l, Bits x, int i, const IrExpr *e) {
    x.limbs[i] = ir_resize(l->arena, e, width_of_limb(x.bits, i), false);
}

// The `bits` from `low` up, which may be negative.
static Bits window_on(Lowerer *l, const Spread *s, int low, int bits) {
    Bits result = jv_zero_bits(l, bits);
    int within = low & (JV_LIMB_BITS - 1), first = (low - within) / JV_LIMB_BITS;
    for (int i = 0; i < limb_count(bits); i++) {
        const IrExpr *limb = with(l, IR_LSHR, limb_at(l, s, first + i), (uint64_t)within);
        if (within + width_of_limb(bits, i) > JV_LIMB_BITS)
            limb = apply(
                l, IR_OR,
                with(l, IR_SHL, limb_at(l, s, first + i + 1), (uint64_t)(JV_LIMB_BITS - within)),
                limb);
        set_limb(l, result, i, limb);
    }
    return result;
}

static Bits single(Lowerer *l, const IrExpr *e) {
    return (Bits){arena_copy(l->arena, &e, sizeof e), e->bits};
}

Bits jv_resize(Lowerer *l, Bits x, int bits, bool is_signed) {
    if (bits == x.bits || bits <= JV_LIMB_BITS)
        return bits == x.bits ? x : single(l, ir_resize(l->arena, x.limbs[0], bits, is_signed));
    Spread s = spread(l, x, is_signed);
    return window_on(l, &s, 0, bits);
}

Bits jv_slice(Lowerer *l, Bits x, int low, int bits) {
    int limb = low / JV_LIMB_BITS, last = (low + bits - 1) / JV_LIMB_BITS;
    if (limb == last)
        return single(l, ir_resize(l->arena,
                                   with(l, IR_LSHR, x.limbs[limb], (uint64_t)(low % JV_LIMB_BITS)),
                                   bits, false));
    Spread s = spread(
        l, (Bits){x.limbs + limb, MIN(x.bits, (last + 1) * JV_LIMB_BITS) - limb * JV_LIMB_BITS},
        false);
    return window_on(l, &s, low % JV_LIMB_BITS, bits);
}

// Adds or takes a limb, in place. Gives the carry.
static const IrExpr *step_limb(Lowerer *l, IrOp op, const IrExpr **limb, const IrExpr *amount) {
    const IrExpr *before = *limb;
    if (ir_is_const(amount, 0))
        return amount;
    *limb = jv_once(l, apply(l, op, before, amount));
    return ir_resize(
        l->arena, op == IR_ADD ? apply(l, IR_ULT, *limb, before) : apply(l, IR_ULT, before, *limb),
        JV_LIMB_BITS, false);
}

static void add_limbs(Lowerer *l, IrOp op, Spread *sum, const Spread *y) {
    const IrExpr *carry = number_of(l, JV_LIMB_BITS, 0);
    for (int i = 0; i + 1 < sum->count; i++) {
        const IrExpr *first = step_limb(l, op, &sum->limbs[i], y->limbs[i]);
        carry = jv_once(l, apply(l, IR_ADD, first, step_limb(l, op, &sum->limbs[i], carry)));
    }
    const IrExpr **top = &sum->limbs[sum->count - 1];
    *top = apply(l, op, apply(l, op, *top, y->limbs[sum->count - 1]), carry);
}

static Spread multiply_limbs(Lowerer *l, const Spread *x, const Spread *y) {
    Spread product = spread(l, jv_zero_bits(l, x->count * JV_LIMB_BITS), false);
    for (int i = 0; i < x->count; i++) {
        const IrExpr *carry = number_of(l, JV_LIMB_BITS, 0);
        for (int j = 0; i + j < x->count && !ir_is_const(y->limbs[i], 0); j++) {
            const IrExpr *high = ir_is_const(x->limbs[j], 0)
                                     ? x->limbs[j]
                                     : apply(l, IR_UMULH, x->limbs[j], y->limbs[i]);
            high = apply(l, IR_ADD, high,
                         step_limb(l, IR_ADD, &product.limbs[i + j],
                                   apply(l, IR_MUL, x->limbs[j], y->limbs[i])));
            high = apply(l, IR_ADD, high, step_limb(l, IR_ADD, &product.limbs[i + j], carry));
            carry = i + j + 1 < x->count ? jv_once(l, high) : carry;
        }
    }
    return product;
}

Bits jv_combine(Lowerer *l, IrOp op, Bits x, Bits y) {
    Bits result = jv_zero_bits(l, x.bits);
    if (x.bits <= JV_LIMB_BITS || op >= IR_AND) {
        for (int i = 0; i < limb_count(x.bits); i++)
            result.limbs[i] = apply(l, op, x.limbs[i], y.limbs[i]);
        return result;
    }
    Spread a = spread(l, x, false), b = spread(l, y, false);
    if (op == IR_MUL)
        a = multiply_limbs(l, &a, &b);
    else
        add_limbs(l, op, &a, &b);
    return window_on(l, &a, 0, x.bits);
}

Bits jv_invert(Lowerer *l, Bits x) {
    Bits result = jv_zero_bits(l, x.bits);
    for (int i = 0; i < limb_count(x.bits); i++)
        result.limbs[i] = ir_unary(l->arena, IR_NOT, x.limbs[i]);
    return result;
}

Bits jv_choose(Lowerer *l, const IrExpr *test, Bits yes, Bits no) {
    Bits result = jv_zero_bits(l, yes.bits);
    test = yes.bits > JV_LIMB_BITS ? jv_once(l, test) : test;
    for (int i = 0; i < limb_count(yes.bits); i++)
        result.limbs[i] = ir_select(l->arena, test, yes.limbs[i], no.limbs[i]);
    return result;
}

static Bits shift_by(Lowerer *l, IrOp op, Bits x, uint64_t count) {
    Spread s = spread(l, x, op == IR_ASHR);
    int distance = (int)MIN(count, (uint64_t)x.bits);
    return window_on(l, &s, op == IR_SHL ? -distance : distance, x.bits);
}

// A stage for each bit of the count that moves whole limbs, and then one within them.
Bits jv_shift(Lowerer *l, IrOp op, Bits x, const IrExpr *count) {
    if (x.bits <= JV_LIMB_BITS || count->op == IR_CONST)
        return x.bits <= JV_LIMB_BITS ? single(l, apply(l, op, x.limbs[0], count))
                                      : shift_by(l, op, x, count->value);
    count = jv_once(l, count);
    uint64_t most = range_unsigned_greatest(jv_range_of(count), count->bits);
    for (uint64_t stage = JV_LIMB_BITS; stage && stage <= most; stage *= 2) {
        bool is_last = stage >= (uint64_t)x.bits;
        Spread s = spread(l, x, false);
        x = window_on(l, &s, 0, x.bits);
        x = jv_choose(l, ir_is_nonzero(l->arena, with(l, IR_AND, count, is_last ? -stage : stage)),
                      shift_by(l, op, x, stage), x);
        stage = is_last ? 0 : stage;
    }
    Spread s = spread(l, x, op == IR_ASHR);
    const IrExpr *near =
        jv_once(l, with(l, IR_AND, ir_resize(l->arena, count, 32, false), JV_LIMB_BITS - 1));
    const IrExpr *far = jv_once(l, apply(l, IR_SUB, number_of(l, 32, JV_LIMB_BITS), near));
    Bits result = jv_zero_bits(l, x.bits);
    bool is_left = op == IR_SHL;
    for (int i = 0; i < s.count; i++) {
        const IrExpr *neighbour = limb_at(l, &s, is_left ? i - 1 : i + 1),
                     *own = apply(l, is_left ? IR_SHL : IR_LSHR, s.limbs[i], near);
        set_limb(l, result, i,
                 ir_is_const(neighbour, 0)
                     ? own
                     : apply(l, IR_OR, own, apply(l, is_left ? IR_LSHR : IR_SHL, neighbour, far)));
    }
    return result;
}

const IrExpr *jv_compare(Lowerer *l, IrOp op, Bits x, Bits y) {
    int count = limb_count(x.bits);
    const IrExpr *result =
        apply(l, op == IR_SLT && count > 1 ? IR_ULT : op, x.limbs[0], y.limbs[0]);
    for (int i = 1; i < count; i++) {
        const IrExpr *a = jv_once(l, x.limbs[i]), *b = jv_once(l, y.limbs[i]);
        result = apply(l, IR_AND, apply(l, IR_EQ, a, b), result);
        if (op != IR_EQ)
            result = apply(l, IR_OR, apply(l, i + 1 < count ? IR_ULT : op, a, b), result);
    }
    return result;
}
