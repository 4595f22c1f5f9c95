// Runs a module in the SSA form, as plainly as can be: the judge of every pass that rewrites it.
#pragma once

#include "ir/ssa.h"

typedef struct {
    int word_bits; // 0: as wide as an address. Unnamed arguments lie in words.
    bool is_big_endian;
} InterpreterOptions;

typedef struct {
    // What the program printed, then "halt STATUS". Or it ends in "fault: CAUSE", if the program
    // did what the form leaves undefined.
    const char *output;
    bool has_faulted;
    uint64_t steps; // values computed, phis and jumps aside
} Interpretation;

// Values have up to 128 bits, and cells up to 32. All addresses are below 65536. Whatever may be
// any value is junk. Input counts up from 1.
Interpretation interpret_ssa(Arena *arena, const SsaModule *module, InterpreterOptions options);
