// IEEE 754 arithmetic on integers, under libgcc's names. It rounds to the nearest, keeps
// subnormal numbers, and has no exception flags.
//
// The file that includes this defines `Bits` and `Half`, the unsigned types of the format's width
// and of half of that, FRACTION_BITS, and NAMED(before, after), which makes a function's name.
#include <stdbool.h>
#include <stdint.h>

enum {
    WIDTH = sizeof(Bits) * 8,
    SPARE_BITS = WIDTH - 2 - FRACTION_BITS, // below a significand while it is worked on
    SPECIAL_EXPONENT = (1 << (WIDTH - 1 - FRACTION_BITS)) - 1,
    BIAS = SPECIAL_EXPONENT / 2,
    WHOLE_EXPONENT = BIAS + WIDTH - 2, // with this, a significand is worth itself
    UNORDERED = 2
};

#define SIGN ((Bits)1 << (WIDTH - 1))
#define LEADING_ONE (SIGN >> 1)
#define HIDDEN_ONE ((Bits)1 << FRACTION_BITS)
#define INFINITE ((Bits)SPECIAL_EXPONENT << FRACTION_BITS)
#define NOT_A_NUMBER (INFINITE | HIDDEN_ONE >> 1)

// significand / LEADING_ONE * 2^(exponent - BIAS). The lowest bit is set if any below it were.
typedef struct {
    Bits significand;
    int exponent;
} Number;

static Bits magnitude(Bits a) {
    return a & ~SIGN;
}

static bool either_is_nan(Bits a, Bits b) {
    return magnitude(a) > INFINITE || magnitude(b) > INFINITE;
}

static Bits quiet_nan_of(Bits a, Bits b) {
    return (magnitude(a) > INFINITE ? a : b) | NOT_A_NUMBER;
}

static Bits shift_right_sticky(Bits bits, int count) {
    if (count >= WIDTH)
        return bits != 0;
    Bits kept = bits >> count;
    return kept | (kept << count != bits);
}

// It is not zero.
static Number normalize(Number n) {
    for (; n.significand < LEADING_ONE >> 7; n.exponent -= 8)
        n.significand <<= 8;
    for (; n.significand < LEADING_ONE; n.exponent--)
        n.significand <<= 1;
    return n;
}

// It is not zero.
static Number unpack(Bits a) {
    Number n = {(a & (HIDDEN_ONE - 1)) << SPARE_BITS, (int)(magnitude(a) >> FRACTION_BITS)};
    if (!n.exponent)
        return normalize((Number){n.significand, 1});
    n.significand |= LEADING_ONE;
    return n;
}

static Bits pack(bool is_negative, int exponent, Bits significand) {
    Bits sign = is_negative ? SIGN : 0;
    if (!significand)
        return sign;
    Number n = significand & SIGN ? (Number){significand >> 1 | (significand & 1), exponent + 1}
                                  : normalize((Number){significand, exponent});
    if (n.exponent >= SPECIAL_EXPONENT)
        return sign | INFINITE;
    if (n.exponent < 1)
        n = (Number){shift_right_sticky(n.significand, 1 - n.exponent), 1};
    n.significand += (1U << (SPARE_BITS - 1)) - 1 + (n.significand >> SPARE_BITS & 1);
    // The leading one goes into the exponent, and so does a carry from rounding.
    return sign | (((Bits)(n.exponent - 1) << FRACTION_BITS) + (n.significand >> SPARE_BITS));
}

Bits NAMED(add, 3)(Bits a, Bits b) {
    if (magnitude(a) < magnitude(b)) {
        Bits smaller = a;
        a = b;
        b = smaller;
    }
    if (magnitude(a) > INFINITE)
        return a | NOT_A_NUMBER;
    if (a == (b ^ SIGN))
        return magnitude(a) == INFINITE ? NOT_A_NUMBER : 0;
    if (magnitude(a) == INFINITE || !magnitude(b))
        return a;
    Number x = unpack(a), y = unpack(b);
    Bits aligned = shift_right_sticky(y.significand, x.exponent - y.exponent);
    return pack(a & SIGN, x.exponent, x.significand + ((a ^ b) & SIGN ? -aligned : aligned));
}

Bits NAMED(neg, 2)(Bits a) {
    return a ^ SIGN;
}

Bits NAMED(sub, 3)(Bits a, Bits b) {
    return NAMED(add, 3)(a, b ^ SIGN);
}

static Bits high_product_sticky(Bits a, Bits b) {
    enum { HALF = WIDTH / 2 };
    Bits low = (Bits)(Half)a * (Half)b;
    Bits first = (a >> HALF) * (Half)b + (low >> HALF);
    Bits second = (Half)a * (b >> HALF) + (Half)first;
    Bits high = (a >> HALF) * (b >> HALF) + (first >> HALF) + (second >> HALF);
    return high | ((Half)(low | second) != 0);
}

Bits NAMED(mul, 3)(Bits a, Bits b) {
    Bits sign = (a ^ b) & SIGN;
    bool is_zero = !magnitude(a) || !magnitude(b);
    if (either_is_nan(a, b))
        return quiet_nan_of(a, b);
    if (magnitude(a) == INFINITE || magnitude(b) == INFINITE)
        return is_zero ? NOT_A_NUMBER : sign | INFINITE;
    if (is_zero)
        return sign;
    Number x = unpack(a), y = unpack(b);
    return pack(sign, x.exponent + y.exponent - BIAS + 1,
                high_product_sticky(x.significand, y.significand << 1));
}

Bits NAMED(div, 3)(Bits a, Bits b) {
    enum { QUOTIENT_BITS = FRACTION_BITS + 3 }; // enough to round, also if the first is zero
    Bits sign = (a ^ b) & SIGN;
    bool is_infinite = magnitude(a) == INFINITE || !magnitude(b);
    bool is_zero = !magnitude(a) || magnitude(b) == INFINITE;
    if (either_is_nan(a, b))
        return quiet_nan_of(a, b);
    if (is_infinite || is_zero)
        return !is_zero ? sign | INFINITE : is_infinite ? NOT_A_NUMBER : sign;
    Number x = unpack(a), y = unpack(b);
    Bits rest = x.significand, quotient = 0;
    for (int i = 0; i < QUOTIENT_BITS; i++, rest <<= 1) {
        quotient <<= 1;
        if (rest >= y.significand) {
            rest -= y.significand;
            quotient |= 1;
        }
    }
    return pack(sign, x.exponent - y.exponent + BIAS,
                quotient << (WIDTH - 1 - QUOTIENT_BITS) | (rest != 0));
}

int NAMED(unord, 2)(Bits a, Bits b) {
    return either_is_nan(a, b);
}

// -1, 0, 1 or UNORDERED.
static int compare(Bits a, Bits b) {
    if (either_is_nan(a, b))
        return UNORDERED;
    if (a == b || !magnitude(a | b))
        return 0;
    return (a < b) == !((a | b) & SIGN) ? -1 : 1;
}

#define COMPARISON(name, if_unordered)                                                             \
    int NAMED(name, 2)(Bits a, Bits b) {                                                           \
        int order = compare(a, b);                                                                 \
        return order == UNORDERED ? (if_unordered) : order;                                        \
    }

COMPARISON(eq, UNORDERED)
COMPARISON(ne, UNORDERED)
COMPARISON(lt, UNORDERED)
COMPARISON(le, UNORDERED)
COMPARISON(gt, -1)
COMPARISON(ge, -1)

// C leaves the result open where it does not fit.
#define TO_INTEGER(mode, Unsigned, Work)                                                           \
    Unsigned NAMED(fix, mode)(Bits a) {                                                            \
        int exponent = (int)(magnitude(a) >> FRACTION_BITS) - BIAS;                                \
        if (exponent < 0 || exponent >= (int)sizeof(Unsigned) * 8)                                 \
            return 0;                                                                              \
        Work whole = (a & (HIDDEN_ONE - 1)) | HIDDEN_ONE;                                          \
        whole = exponent < FRACTION_BITS ? whole >> (FRACTION_BITS - exponent)                     \
                                         : whole << (exponent - FRACTION_BITS);                    \
        return (Unsigned)(a & SIGN ? -whole : whole);                                              \
    }                                                                                              \
    Unsigned NAMED(fixuns, mode)(Bits a) {                                                         \
        return NAMED(fix, mode)(a);                                                                \
    }

TO_INTEGER(si, uint32_t, Bits)
TO_INTEGER(di, uint64_t, uint64_t)

static Bits pack_wide(bool is_negative, int exponent, uint64_t significand) {
    for (; significand != (Bits)significand; exponent++)
        significand = significand >> 1 | (significand & 1);
    return pack(is_negative, exponent, (Bits)significand);
}

Bits NAMED(floatunsi, )(uint32_t a) {
    return pack(false, WHOLE_EXPONENT, a);
}

Bits NAMED(floatsi, )(int32_t a) {
    return pack(a < 0, WHOLE_EXPONENT, a < 0 ? -(uint32_t)a : (uint32_t)a);
}

Bits NAMED(floatundi, )(uint64_t a) {
    return pack_wide(false, WHOLE_EXPONENT, a);
}

Bits NAMED(floatdi, )(int64_t a) {
    return pack_wide(a < 0, WHOLE_EXPONENT, a < 0 ? -(uint64_t)a : (uint64_t)a);
}

Bits NAMED(powi, 2)(Bits base, int power) {
    const Bits one = (Bits)BIAS << FRACTION_BITS;
    Bits product = one;
    for (unsigned left = power < 0 ? -(unsigned)power : (unsigned)power; left; left >>= 1) {
        if (left & 1)
            product = NAMED(mul, 3)(product, base);
        base = NAMED(mul, 3)(base, base);
    }
    return power < 0 ? NAMED(div, 3)(one, product) : product;
}
