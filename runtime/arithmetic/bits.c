// Counting bits, under libgcc's names. Zero has as many leading or trailing zeros as it has bits.
#include <stdint.h>

int __popcountsi2(uint32_t a) {
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    a = (a + (a >> 4)) & 0x0f0f0f0f;
    unsigned sums = (uint16_t)a + (unsigned)(a >> 16);
    return (int)((sums + (sums >> 8)) & 0x3f);
}

int __popcountdi2(uint64_t a) {
    return __popcountsi2((uint32_t)a) + __popcountsi2((uint32_t)(a >> 32));
}

// A table, since clang would turn a loop over single bits back into a call of this function.
int __clzsi2(uint32_t a) {
    static const char of_nibble[16] = {4, 3, 2, 2, 1, 1, 1, 1};
    int count = 0;
    for (; count < 28 && !(a >> 28); count += 4)
        a <<= 4;
    return count + of_nibble[a >> 28];
}

int __clzdi2(uint64_t a) {
    return a >> 32 ? __clzsi2((uint32_t)(a >> 32)) : 32 + __clzsi2((uint32_t)a);
}

int __ctzsi2(uint32_t a) {
    static const char of_nibble[16] = {4, 0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0};
    int count = 0;
    for (; count < 28 && !(a & 15); count += 4)
        a >>= 4;
    return count + of_nibble[a & 15];
}

int __ctzdi2(uint64_t a) {
    return (uint32_t)a ? __ctzsi2((uint32_t)a) : 32 + __ctzsi2((uint32_t)(a >> 32));
}
