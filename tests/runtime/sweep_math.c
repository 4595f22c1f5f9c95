// Prints a digest of each function of <math.h>, over numbers of all sizes. It must not depend on
// the width of `int`.
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef SINGLE
typedef float Real;
#define NAMED(name) name##f
#else
typedef double Real;
#define NAMED(name) name
#endif

static const double special[] = {0,          -0.0,         0.5,
                                 -1.5,       2.5,          1,
                                 -1,         1e-310,       1e-41,
                                 1e300,      -1e38,        INFINITY,
                                 NAN,        -INFINITY,    710,
                                 -745,       32767.5,      65536,
                                 -1048575.5, 4294967295.5, 0.49999999999999994};

enum { SPECIAL_COUNT = sizeof special / sizeof *special, COUNT = SPECIAL_COUNT + 160 };

static uint32_t digest;

static Real number(unsigned index) {
    if (index < SPECIAL_COUNT)
        return (Real)special[index];
    index -= SPECIAL_COUNT;
    uint64_t exponent = 1023 - 12 + (index < 140 ? index / 2 : (index - 135) * 3 % 20);
    uint64_t bits = (uint64_t)index << 63 | exponent << 52 | index * 0x9e3779b97f4a7c15 >> 12;
    double value;
    memcpy(&value, &bits, sizeof value);
    return (Real)value;
}

static void mix_whole(int64_t value) {
    digest = (digest << 5 | digest >> 27) + (uint32_t)value + (uint32_t)(value >> 32) * 3;
}

static void mix(Real value) {
    int64_t bits = 0;
    if (!isnan(value))
        memcpy(&bits, &value, sizeof value);
    mix_whole(isnan(value) ? 1 : bits);
}

#define SWEEP(name, ...)                                                                           \
    for (unsigned i = 0; i < COUNT; i++) {                                                         \
        __attribute__((unused)) Real x = number(i), y = number(i * 37 % COUNT), rest;              \
        __attribute__((unused)) int n =                                                            \
            i < SPECIAL_COUNT ? (int)(i % 3 - 1) * 32767 : (int)i * 3 - 300;                       \
        __VA_ARGS__;                                                                               \
    }                                                                                              \
    printf("%s %lx\n", #name, (unsigned long)digest);                                              \
    digest = 0;

#define UNARY(name) SWEEP(name, mix(NAMED(name)(x)))
#define BINARY(name) SWEEP(name, mix(NAMED(name)(x, y)))
#define WHOLE(name, limit) SWEEP(name, mix_whole(x > -(limit) && x < (limit) ? NAMED(name)(x) : 0))

// clang-format off
int main(void) {
    UNARY(ceil) UNARY(floor) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint) UNARY(logb)
    WHOLE(lround, 2e9) WHOLE(lrint, 2e9) WHOLE(llround, 9e18) WHOLE(llrint, 9e18)
    SWEEP(ilogb, mix_whole(isfinite(x) && x ? NAMED(ilogb)(x) : 0))
    SWEEP(modf, mix(NAMED(modf)(x, &rest)), mix(rest))
    SWEEP(frexp, mix(NAMED(frexp)(x, &n)), mix_whole(n))
    SWEEP(ldexp, mix(NAMED(ldexp)(x, n)))
    SWEEP(scalbn, mix(NAMED(scalbn)(x, n)))
    SWEEP(scalbln, mix(NAMED(scalbln)(x, n * 3L)))
    SWEEP(remquo, mix(rest = NAMED(remquo)(x, y, &n)), mix_whole(isnan(rest) ? 0 : n % 8))
    BINARY(fmod) BINARY(remainder) BINARY(nextafter) BINARY(fdim) UNARY(sqrt)
#ifndef EXACT // other libraries may round the rest differently
    SWEEP(fma, mix(NAMED(fma)(x, y, x)))
    BINARY(hypot) UNARY(cbrt) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2)
    UNARY(log10) UNARY(log1p) BINARY(pow)
    SWEEP(pow, mix(NAMED(pow)(-1 - NAMED(ldexp)(1, -(int)(i % 40)), NAMED(floor)(x))))
    UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) BINARY(atan2)
    UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
    UNARY(erf) UNARY(erfc) UNARY(lgamma) UNARY(tgamma)
#endif
}
