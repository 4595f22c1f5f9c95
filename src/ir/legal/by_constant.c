// Multiplication and division by constants, as shifts, sums and high products.
#include "ir/legal/legalizer.h"

// How many operations a call of a helper is worth.
enum { CALL_FOR_SIZE = 4, CALL_FOR_SPEED = 40 };

// A number as the fewest powers of two that are added and taken away.
typedef struct {
    uint64_t added, taken;
} Powers;

static Powers powers_of(uint64_t number, int bits) {
    UnsignedWide triple = (UnsignedWide)number * 3, changes = triple ^ number;
    Powers powers = {(uint64_t)((changes & triple) >> 1) & bit_mask(bits),
                     (uint64_t)((changes & number) >> 1) & bit_mask(bits)};
    // Sums alone need no more shifts, and some machines subtract badly.
    return __builtin_popcountll(number) <= __builtin_popcountll(powers.added | powers.taken)
               ? (Powers){number}
               : powers;
}

static bool beats_multiplying(const Legalizer *l, Powers powers, int bits) {
    uint64_t terms = powers.added | powers.taken;
    int steps =
        2 * (__builtin_popcountll(terms) - 1) + !(terms & 1) + (powers.taken > powers.added);
    const int *costs = l->traits->costs;
    if (steps <= 1 || !costs[IR_MUL])
        return steps <= (l->module->goal == SSA_FOR_SPEED ? CALL_FOR_SPEED : CALL_FOR_SIZE);
    // The factor has to be loaded too.
    return bits <= l->word && steps * costs[IR_ADD] <= costs[IR_MUL] + costs[IR_ADD];
}

SsaValue *multiply_by_constant(Legalizer *l, SsaValue *x, uint64_t factor) {
    SsaBuilder *b = l->b;
    if (!factor)
        return ssa_constant(b->function, x->bits, 0);
    Powers powers = x->bits > IR_MAX_BITS ? (Powers){factor} : powers_of(factor, x->bits);
    if (!beats_multiplying(l, powers, x->bits))
        return NULL;
    uint64_t terms = powers.added | powers.taken;
    int last = bits_needed(terms) - 1;
    SsaValue *product = powers.taken >> last ? ssa_unary(b, IR_NEG, x) : x;
    for (int bit = last - 1; bit >= 0; bit--) {
        if (!(terms >> bit & 1))
            continue;
        product = ssa_with_constant(b, IR_SHL, product, (uint64_t)(last - bit));
        product = ssa_binary(b, powers.taken >> bit & 1 ? IR_SUB : IR_ADD, product, x);
        last = bit;
    }
    return ssa_with_constant(b, IR_SHL, product, (uint64_t)last);
}

static SsaValue *shift_right(SsaBuilder *b, SsaValue *x, int count, bool is_signed) {
    return ssa_with_constant(b, is_signed ? IR_ASHR : IR_LSHR, x, (uint64_t)count);
}

// What makes a signed shift round toward zero: 2^power - 1 if `x` is negative, and else 0.
static SsaValue *bias_of(SsaBuilder *b, SsaValue *x, int power) {
    SsaValue *sign = power == 1 ? x : shift_right(b, x, x->bits - 1, true);
    return shift_right(b, sign, x->bits - power, false);
}

static SsaValue *divide_by_power(SsaBuilder *b, SsaValue *x, int power, bool is_signed) {
    if (is_signed && power)
        x = ssa_binary(b, IR_ADD, x, bias_of(b, x, power));
    return shift_right(b, x, power, is_signed);
}

// Granlund and Montgomery: x / divisor is x * factor >> (word + shift), for all x of `bits`.
typedef struct {
    UnsignedWide factor;
    int shift;
} Reciprocal;

static Reciprocal reciprocal_of(uint64_t divisor, int bits, int word) {
    for (int shift = 0;; shift++) {
        UnsignedWide power = (UnsignedWide)1 << (word + shift), factor = power / divisor + 1;
        if (factor * divisor - power <= power >> bits)
            return (Reciprocal){factor, shift};
    }
}

// The divisor is no power of two, and below the sign bit.
static SsaValue *divide_by_reciprocal(Legalizer *l, SsaValue *narrow, uint64_t divisor,
                                      bool is_signed) {
    SsaBuilder *b = l->b;
    Reciprocal r = reciprocal_of(divisor, narrow->bits - is_signed, l->word);
    SsaValue *x = ssa_resize(b, narrow, l->word, is_signed);
    SsaValue *q = ssa_with_constant(b, is_signed ? IR_SMULH : IR_UMULH, x, (uint64_t)r.factor);
    bool lost_top_bit = r.factor >> (l->word - is_signed);
    if (lost_top_bit && is_signed) {
        q = ssa_binary(b, IR_ADD, q, x);
    } else if (lost_top_bit) { // half of the sum, which may not fit
        q = ssa_binary(b, IR_ADD, q, shift_right(b, ssa_binary(b, IR_SUB, x, q), 1, false));
        r.shift--;
    }
    q = shift_right(b, q, r.shift, is_signed);
    if (is_signed)
        q = ssa_binary(b, IR_ADD, q, shift_right(b, x, l->word - 1, false));
    return ssa_resize(b, q, narrow->bits, false);
}

// NULL unless it is cheaper than a division, with `extra` more operations after it.
static SsaValue *quotient(Legalizer *l, SsaValue *x, uint64_t divisor, bool is_signed, int extra) {
    const int *costs = l->traits->costs;
    int dividing = x->bits <= l->word ? costs[is_signed ? IR_SDIV : IR_UDIV] : 0;
    int high = costs[is_signed ? IR_SMULH : IR_UMULH];
    if (is_power_of_two(divisor))
        return is_signed && dividing && dividing < (2 + extra) * costs[IR_ADD]
                   ? NULL
                   : divide_by_power(l->b, x, bits_needed(divisor) - 1, is_signed);
    if (x->bits > l->word || l->traits->lacks_right_shift || !high || !costs[IR_MUL] ||
        divisor >> (x->bits - 1) ||
        (dividing ? dividing <= high + (3 + extra) * costs[IR_ADD]
                  : l->module->goal != SSA_FOR_SPEED))
        return NULL;
    return divide_by_reciprocal(l, x, divisor, is_signed);
}

SsaValue *divide_by_constant(Legalizer *l, IrOp op, SsaValue *x, uint64_t divisor) {
    SsaBuilder *b = l->b;
    bool is_signed = op == IR_SDIV || op == IR_SREM, is_remainder = op == IR_UREM || op == IR_SREM;
    bool is_negative = is_signed && x->bits <= IR_MAX_BITS && divisor >> (x->bits - 1);
    uint64_t size = is_negative ? -divisor & bit_mask(x->bits) : divisor;
    if (op == IR_UREM && is_power_of_two(divisor))
        return ssa_with_constant(b, IR_AND, x, divisor - 1);
    SsaValue *q = size ? quotient(l, x, size, is_signed, is_remainder ? 2 : 0) : NULL;
    if (!q || !is_remainder)
        return q && is_negative ? ssa_unary(b, IR_NEG, q) : q;
    if (is_power_of_two(size) && size > 1) {
        SsaValue *bias = bias_of(b, x, bits_needed(size) - 1);
        SsaValue *low = ssa_with_constant(b, IR_AND, ssa_binary(b, IR_ADD, x, bias), size - 1);
        return ssa_binary(b, IR_SUB, low, bias);
    }
    SsaValue *product = multiply_by_constant(l, q, size);
    return ssa_binary(b, IR_SUB, x, product ? product : ssa_with_constant(b, IR_MUL, q, size));
}
