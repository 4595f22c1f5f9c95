// The functions of <math.h> that newlib gets wrong with a 16-bit `int`, or for infinities and NaN.
//
// The file that includes this defines `Real`, `Bits`, which is as wide, FRACTION_BITS, and
// NAMED(name), which gives a name its suffix.
#include <math.h>
#include <stdbool.h>

enum { WIDTH = sizeof(Bits) * 8, BIAS = (1 << (WIDTH - 2 - FRACTION_BITS)) - 1 };

#define SIGN ((Bits)1 << (WIDTH - 1))

typedef enum { TOWARD_ZERO, AWAY_FROM_ZERO, NEAREST } Rounding;

static Real to_whole(Real x, Rounding rounding) {
    union {
        Real value;
        Bits bits;
    } n = {x};
    int exponent = (int)((n.bits & ~SIGN) >> FRACTION_BITS) - BIAS;
    if (exponent < 0) {
        bool is_one = rounding == NEAREST ? exponent == -1 : rounding && n.bits & ~SIGN;
        n.bits = (n.bits & SIGN) | (is_one ? (Bits)BIAS << FRACTION_BITS : 0);
    } else if (exponent < FRACTION_BITS) {
        Bits fraction = (((Bits)1 << FRACTION_BITS) - 1) >> exponent;
        n.bits += rounding == NEAREST ? fraction / 2 + 1 : rounding ? fraction : 0;
        n.bits &= ~fraction;
    }
    return n.value;
}

Real NAMED(trunc)(Real x) {
    return to_whole(x, TOWARD_ZERO);
}

Real NAMED(floor)(Real x) {
    return to_whole(x, signbit(x) ? AWAY_FROM_ZERO : TOWARD_ZERO);
}

Real NAMED(ceil)(Real x) {
    return to_whole(x, signbit(x) ? TOWARD_ZERO : AWAY_FROM_ZERO);
}

Real NAMED(round)(Real x) {
    return to_whole(x, NEAREST);
}

long NAMED(lround)(Real x) {
    return (long)to_whole(x, NEAREST);
}

long long NAMED(llround)(Real x) {
    return (long long)to_whole(x, NEAREST);
}

Real NAMED(modf)(Real x, Real *whole) {
    *whole = to_whole(x, TOWARD_ZERO);
    return NAMED(__builtin_copysign)(isinf(x) ? 0 : x - *whole, x);
}

Real NAMED(fdim)(Real x, Real y) {
    return x <= y ? 0 : x - y;
}

// Gives the three bits of the quotient that C asks for.
Real NAMED(remquo)(Real x, Real y, int *quotient) {
    Real divisor = NAMED(__builtin_fabs)(y);
    Real rest = NAMED(fmod)(NAMED(__builtin_fabs)(x), 8 * divisor);
    Real times = rest / divisor - NAMED(remainder)(rest, divisor) / divisor;
    int count = isnan(times) ? 0 : (int)(times + (Real)0.5);
    *quotient = !signbit(x) == !signbit(y) ? count : -count;
    return NAMED(remainder)(x, y);
}
