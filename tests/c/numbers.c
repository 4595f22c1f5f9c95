#include <math.h>

#include "check.h"

typedef int16_t Lanes __attribute__((vector_size(8)));
typedef float Floats __attribute__((vector_size(16)));

APART Lanes mixed(Lanes a, Lanes b) {
    return (a * b + 1) & (a < b);
}
APART Floats halved(Floats a) {
    return a / 2;
}
APART _Complex double squared(_Complex double z) {
    return z * z;
}

APART int strictly(double x, float y, int n) {
#if defined __clang__ && __SIZEOF_INT__ > 2 // the others warn that they ignore it
#pragma STDC FENV_ACCESS ON
#endif
    return (x * y + n > 7.9) + 2 * (x != y) + 4 * (x <= y) +
           8 * (int)(float)(x / __builtin_ceil(x));
}

int main(void) {
    CHECK(HIDDEN(-7000000000LL) / HIDDEN(3LL) == -2333333333 && HIDDEN(-7000000000LL) % 3 == -1);
    CHECK(HIDDEN(0xFFFFFFFFULL) * HIDDEN(0xFFFFFFFFULL) == 0xFFFFFFFE00000001);
    CHECK(HIDDEN(INT64_MIN) >> HIDDEN(40) == -8388608);
    CHECK((signed char)HIDDEN(200) == -56 && (char)HIDDEN(200) == 200);
    int32_t product;
    CHECK(__builtin_mul_overflow(HIDDEN(INT64_MAX), HIDDEN(UINT64_MAX), &product));
    CHECK(__builtin_popcountll(HIDDEN(0xF0F0F0F0F0ULL)) == 20 && __builtin_ctz(HIDDEN(96U)) == 5);
    CHECK(__builtin_bswap32(HIDDEN(0x11223344UL)) == 0x44332211);

    CHECK(HIDDEN(0.1) + HIDDEN(0.2) == 0.30000000000000004 && HIDDEN(1.0F) / 3 == 0.333333343F);
    CHECK((int32_t)HIDDEN(-2.9) == -2 && (uint64_t)HIDDEN(1e19) == 10000000000000000000U);
    CHECK((float)HIDDEN(16777217L) == 16777216 && (double)HIDDEN(0.5F) == 0.5);
    CHECK(isnan(HIDDEN(0.0) / HIDDEN(0.0)) && isinf(1 / HIDDEN(0.0F)) && signbit(-HIDDEN(0.0)));
    CHECK(sqrt(HIDDEN(2.25)) == 1.5 && fmod(HIDDEN(7.5), 2) == 1.5 && ceilf(HIDDEN(1.2F)) == 2);
    CHECK(strictly(HIDDEN(3.0), 2, 2) == 11);
    CHECK(HIDDEN(1.5L) * 2 == 3);
    CHECK(squared(__builtin_complex(HIDDEN(1.0), 2.0)) == __builtin_complex(-3.0, 4.0));

    Lanes lanes = mixed((Lanes){HIDDEN(1), 5, -3, 200}, (Lanes){2, 4, 7, 300});
    CHECK(lanes[0] == 3 && lanes[1] == 0 && lanes[HIDDEN(2)] == -20 && lanes[3] == -5535);
    CHECK(halved((Floats){HIDDEN(1.0F), 2, 3, 5})[3] == 2.5F);
    return failures;
}
