/* Compresses a text by back references, and expands it: byte loops of uneven length. */
#include "bench.h"

#define N 2000u
static const char *const words[8] = {"the ", "core ",    "wright ", "of ",
                                     "a ",   "machine ", "in ",     "cells. "};
static uint8_t text[N + 16], packed[2 * N], again[N + 16];
static uint16_t latest[256];

static unsigned pack(void) {
    unsigned at = 0, size = 0, from, length;
    uint8_t key;

    while (at < N) {
        key = (uint8_t)(text[at] * 7 + text[at + 1] * 3 + text[at + 2]);
        from = latest[key];
        latest[key] = (uint16_t)at;
        length = 0;
        while (from < at && length < 100 && at + length < N &&
               text[from + length] == text[at + length])
            length++;
        if (length < 3) {
            packed[size++] = text[at++];
            continue;
        }
        packed[size++] = (uint8_t)(128 + length);
        packed[size++] = (uint8_t)from;
        packed[size++] = (uint8_t)(from >> 8);
        at += length;
    }
    return size;
}

static void expand(const uint8_t *in, const uint8_t *end) {
    uint8_t *out = again, *from, length;

    while (in < end) {
        length = *in++;
        if (length < 128) {
            *out++ = length;
            continue;
        }
        from = again + (in[0] | (unsigned)in[1] << 8);
        for (in += 2; length > 128; length--)
            *out++ = *from++;
    }
}

int main(void) {
    uint32_t round, x = 5, sum = 0;
    unsigned i, size;
    const char *word;

    for (round = 0; round < ROUNDS; round++) {
        for (i = 0; i < N;)
            for (word = words[(unsigned)NEXT(x) & 7]; *word; word++)
                text[i++] = (uint8_t)*word;
        size = pack();
        expand(packed, packed + size);
        for (i = 0; i < N; i++)
            size += again[i] ^ (i & 7);
        MIX(sum, size & 0xffffu);
    }
    put(sum);
    return 0;
}
