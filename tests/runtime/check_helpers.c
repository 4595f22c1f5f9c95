// Counting bits and complex arithmetic against the host's compiler.
#include <complex.h>

#include "check.h"

// The host has its own.
#define __muldc3 our_product
#define __divdc3 our_quotient
#define __popcountdi2 our_population

#include "arithmetic/bits.c"
#include "arithmetic/complex.c"

static bool is_close(double complex a, double complex b) {
    if (isinf(cabs(a)) || isinf(cabs(b)))
        return isinf(cabs(a)) && isinf(cabs(b));
    return isnan(cabs(a)) ? isnan(cabs(b)) : cabs(a - b) <= cabs(b) * 1e-15;
}

static double random_part(void) {
    static const double special[] = {0, -0.0, INFINITY, -INFINITY, NAN};
    return random_below(3) ? (int32_t)random_bits() / 1024.0 : special[random_below(5)];
}

int main(void) {
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t n = random_pattern();
        REQUIRE(__clzdi2(n) == (n ? __builtin_clzll(n) : 64), "%lx\n", n);
        REQUIRE(__ctzdi2(n) == (n ? __builtin_ctzll(n) : 64), "%lx\n", n);
        REQUIRE(our_population(n) == __builtin_popcountll(n), "%lx\n", n);
        double a = random_part(), b = random_part(), c = random_part(), d = random_part();
        double complex z = __builtin_complex(a, b), w = __builtin_complex(c, d);
        REQUIRE(is_close(our_product(a, b, c, d), z * w), "%g %g %g %g\n", a, b, c, d);
        REQUIRE(is_close(our_quotient(a, b, c, d), z / w), "%g %g %g %g\n", a, b, c, d);
    }
}
