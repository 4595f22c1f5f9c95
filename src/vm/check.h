// Runs each 6502 handler against its instruction's semantics, on seeded random states.
#pragma once

#include "vm/abi.h"

typedef struct {
    int handlers, compiled; // that agreed; the latter are among the former
    uint64_t states;
    Strings unchecked; // mnemonics whose semantics stop the machine in every state
} CheckTally;

// Reports the first difference of each handler, as an error.
CheckTally check_handlers(Arena *arena, Diags *diags, const Abi *abi, bool is_small);
