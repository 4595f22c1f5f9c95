// Soft float against the processor: `double` with -DDOUBLE, and else `float`.
#include <math.h>

#include "check.h"

#ifdef DOUBLE
#include "arithmetic/double.c"
typedef double Real;
#else
#include "arithmetic/float.c"
typedef float Real;
#endif

static Real real_of(Bits bits) {
    Real value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

#define AGREES(bits, value) REQUIRE(same(real_of(bits), (Real)(value)), "%a %a %lx\n", x, y, n)
#define HOLDS(condition) REQUIRE(condition, "%a %a %lx\n", x, y, n)

static void check(Bits a, Bits b, uint64_t n) {
    Real x = real_of(a), y = real_of(b);
    AGREES(NAMED(add, 3)(a, b), x + y);
    AGREES(NAMED(sub, 3)(a, b), x - y);
    AGREES(NAMED(mul, 3)(a, b), x * y);
    AGREES(NAMED(div, 3)(a, b), x / y);
    AGREES(NAMED(powi, 2)(a, -3), 1 / (x * (x * x)));
    AGREES(NAMED(floatsi, )((int32_t)n), (int32_t)n);
    AGREES(NAMED(floatunsi, )((uint32_t)n), (uint32_t)n);
    AGREES(NAMED(floatdi, )((int64_t)n), (int64_t)n);
    AGREES(NAMED(floatundi, )(n), n);
    HOLDS(!NAMED(eq, 2)(a, b) == (x == y) && !NAMED(ne, 2)(a, b) == (x == y));
    HOLDS((NAMED(lt, 2)(a, b) < 0) == (x < y) && (NAMED(le, 2)(a, b) <= 0) == (x <= y));
    HOLDS((NAMED(gt, 2)(a, b) > 0) == (x > y) && (NAMED(ge, 2)(a, b) >= 0) == (x >= y));
    HOLDS(NAMED(unord, 2)(a, b) == isunordered(x, y));
    HOLDS(!(x >= -0x1p31 && x < 0x1p31) || (int32_t)NAMED(fix, si)(a) == (int32_t)x);
    HOLDS(!(x >= -0x1p63 && x < 0x1p63) || (int64_t)NAMED(fix, di)(a) == (int64_t)x);
    HOLDS(!(x > -1 && x < 0x1p32) || NAMED(fixuns, si)(a) == (uint32_t)x);
    HOLDS(!(x > -1 && x < 0x1p64) || NAMED(fixuns, di)(a) == (uint64_t)x);
#ifndef DOUBLE
    HOLDS(same(double_of(__extendsfdf2(a)), x));
    n = random_below(2) ? random_float(64, 52) : __extendsfdf2(a) ^ random_pattern() >> 30;
    AGREES(__truncdfsf2(n), double_of(n));
#endif
}

int main(void) {
    for (int i = 0; i < ROUNDS; i++) {
        Bits a = (Bits)random_float(WIDTH, FRACTION_BITS);
        Bits b = i % 8 ? (Bits)random_float(WIDTH, FRACTION_BITS) : a + random_below(3);
        check(a, b, random_pattern());
    }
}
