// The product and quotient of a + bi and c + di, with infinities as C's annex G wants them.
// `float` is worked in `double`.
#include <math.h>
#include <stdbool.h>

typedef struct {
    double real, imaginary;
} Pair;

static bool is_infinite(Pair z) {
    return isinf(z.real) || isinf(z.imaginary);
}

static bool is_finite(Pair z) {
    return isfinite(z.real) && isfinite(z.imaginary);
}

static bool is_lost(Pair z) {
    return isnan(z.real) && isnan(z.imaginary);
}

// Where a number points: an infinite one as parts of 0 and 1, another without its NaNs.
static Pair direction(Pair z) {
    if (is_infinite(z))
        return (Pair){__builtin_copysign(isinf(z.real) ? 1 : 0, z.real),
                      __builtin_copysign(isinf(z.imaginary) ? 1 : 0, z.imaginary)};
    return (Pair){isnan(z.real) ? 0 : z.real, isnan(z.imaginary) ? 0 : z.imaginary};
}

static Pair times(Pair z, Pair w) {
    return (Pair){z.real * w.real - z.imaginary * w.imaginary,
                  z.real * w.imaginary + z.imaginary * w.real};
}

static Pair scaled(Pair z, double factor) {
    return (Pair){z.real * factor, z.imaginary * factor};
}

static Pair multiply(Pair z, Pair w) {
    Pair product = times(z, w);
    if (is_lost(product) && (is_infinite(z) || is_infinite(w)))
        return scaled(times(direction(z), direction(w)), INFINITY);
    return product;
}

// Smith's method, which keeps the squares of large parts from overflowing.
static Pair divide_finite(Pair z, Pair w) {
    if (__builtin_fabs(w.real) < __builtin_fabs(w.imaginary)) {
        z = (Pair){z.imaginary, -z.real};
        w = (Pair){w.imaginary, -w.real};
    }
    double ratio = w.imaginary / w.real, divisor = w.real + w.imaginary * ratio;
    return (Pair){(z.real + z.imaginary * ratio) / divisor,
                  (z.imaginary - z.real * ratio) / divisor};
}

static Pair divide(Pair z, Pair w) {
    Pair quotient = divide_finite(z, w);
    if (!is_lost(quotient))
        return quotient;
    if (w.real == 0 && w.imaginary == 0)
        return scaled(z, __builtin_copysign(INFINITY, w.real));
    Pair conjugate = {w.real, -w.imaginary};
    if (is_infinite(z) && is_finite(w))
        return scaled(times(direction(z), conjugate), INFINITY);
    if (is_finite(z) && is_infinite(w))
        return scaled(times(z, direction(conjugate)), 0);
    return quotient;
}

#define OPERATION(name, Real, operate)                                                             \
    Real _Complex name(Real a, Real b, Real c, Real d) {                                           \
        Pair result = operate((Pair){a, b}, (Pair){c, d});                                         \
        return __builtin_complex((Real)result.real, (Real)result.imaginary);                       \
    }

OPERATION(__mulsc3, float, multiply)
OPERATION(__muldc3, double, multiply)
OPERATION(__divsc3, float, divide)
OPERATION(__divdc3, double, divide)
