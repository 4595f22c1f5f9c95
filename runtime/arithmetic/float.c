// Arithmetic on `float`.
#include <stdint.h>

typedef uint32_t Bits;
typedef uint16_t Half;
#define FRACTION_BITS 23
#define NAMED(before, after) __##before##sf##after
#include "soft_float.h"

enum { DOUBLE_FRACTION_BITS = 52, DOUBLE_SPECIAL_EXPONENT = 0x7ff, DOUBLE_BIAS = 1023 };

uint64_t __extendsfdf2(Bits a) {
    uint64_t sign = (uint64_t)(a & SIGN) << 32;
    if (!magnitude(a))
        return sign;
    Number n = unpack(magnitude(a) > INFINITE ? a | NOT_A_NUMBER : a);
    int exponent =
        n.exponent == SPECIAL_EXPONENT ? DOUBLE_SPECIAL_EXPONENT : n.exponent - BIAS + DOUBLE_BIAS;
    return sign | (uint64_t)exponent << DOUBLE_FRACTION_BITS |
           (uint64_t)(n.significand - LEADING_ONE) << (DOUBLE_FRACTION_BITS - (WIDTH - 2));
}

Bits __truncdfsf2(uint64_t a) {
    enum { DROPPED_BITS = DOUBLE_FRACTION_BITS - (WIDTH - 2) };
    Bits sign = (Bits)(a >> 32) & SIGN;
    int exponent = (int)(a >> DOUBLE_FRACTION_BITS) & DOUBLE_SPECIAL_EXPONENT;
    Bits fraction =
        ((Bits)(a >> DROPPED_BITS) & (LEADING_ONE - 1)) | ((Bits)a << (WIDTH - DROPPED_BITS) != 0);
    if (exponent == DOUBLE_SPECIAL_EXPONENT && fraction)
        return sign | NOT_A_NUMBER | fraction >> SPARE_BITS;
    return pack(sign, exponent - DOUBLE_BIAS + BIAS, LEADING_ONE | fraction);
}
