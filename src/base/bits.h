// Integers of 1 to 64 bits, held zero-extended in a uint64_t.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Holds every signed and every unsigned 64-bit value, and sums of them.
__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t bit_mask(int bits) {
    return bits < 64 ? ((uint64_t)1 << bits) - 1 : UINT64_MAX;
}

static inline int64_t sign_extend(uint64_t value, int bits) {
    return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

// How many bits it takes to write `value`; at least 1.
static inline int bits_needed(uint64_t value) {
    return 64 - __builtin_clzll(value | 1);
}

static inline bool is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

static inline int hex_digits(int bits) {
    return (bits + 3) / 4;
}

static inline uint64_t round_up(uint64_t value, uint64_t step) {
    return value + (step - value % step) % step;
}

// SplitMix64: the same numbers for the same seed on every host.
static inline uint64_t random_next(uint64_t *seed) {
    uint64_t bits = *seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

// How a value that spans several cells lies in memory. Mixed order is big-endian
// pairs of little-endian cells: 11223344 is stored as 22 11 44 33.
typedef enum { ORDER_LITTLE, ORDER_BIG, ORDER_MIXED } CellOrder;

// Which of a value's `count` parts, 0 being the least significant, lies at `offset`.
static inline int part_at(CellOrder order, int offset, int count) {
    if (order == ORDER_LITTLE)
        return offset;
    int part = count - 1 - offset;
    return order == ORDER_MIXED && (part ^ 1) < count ? part ^ 1 : part;
}
