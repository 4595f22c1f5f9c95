// What the checks of runtime/ share. They run on the host, whose processor and C library judge.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0 : (printf(#condition ": " __VA_ARGS__), exit(1)))

static inline uint64_t random_bits(void) {
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static inline unsigned random_below(unsigned limit) {
    return (unsigned)(random_bits() % limit);
}

// Often with long runs of equal bits, which is where rounding goes wrong.
static inline uint64_t random_pattern(void) {
    uint64_t bits = random_below(3) ? random_bits() : random_below(4);
    bits = bits >> random_below(2) * random_below(64) << random_below(2) * random_below(64);
    return random_below(2) ? bits : ~bits;
}

// The bits of a floating-point number, often near an end of the range or near 1.
static inline uint64_t random_float(int width, int fraction_bits) {
    unsigned exponents = 1U << (width - 1 - fraction_bits);
    unsigned near = random_below(2) * exponents / 2 + random_below(2 << random_below(7)) - 2;
    uint64_t exponent = (random_below(4) ? near : random_below(exponents)) % exponents;
    return (uint64_t)random_below(2) << (width - 1) | exponent << fraction_bits |
           (random_pattern() & ((1ULL << fraction_bits) - 1));
}

static inline double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
