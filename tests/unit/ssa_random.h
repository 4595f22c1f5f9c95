// Random programs in the SSA form, which stop, and do nothing that the form leaves undefined.
#pragma once

#include "ir/ssa.h"

typedef struct {
    int cell_bits, address_bits;
    int widest;      // of any value: from `address_bits` to 128
    int print_bits;  // of what is printed: no more than `address_bits`; 0 means 16
    int size;        // statements at the top of each function; 0 means 6
    bool is_regular; // no odd widths, unaligned accesses, stack reservations or variadic calls
    int word_bits;   // unnamed arguments lie in words; 0 means `address_bits`
} RandomSsaOptions;

// The same seed gives the same module. Its functions are tidy, and it prints no address.
SsaModule *random_ssa(Arena *arena, uint64_t seed, RandomSsaOptions options);
