// Tells calls and returns from other jumps, by what their semantics do.
#pragma once

#include "isa/instruction.h"

typedef enum {
    LINKAGE_NONE,
    LINKAGE_CALL,     // it jumps, and keeps something made from its own address
    LINKAGE_COMPUTED, // it jumps to an address that no operand gives, as a return does
} Linkage;

// Nothing stays in the arena.
Linkage linkage_of(Arena *arena, const Machine *machine, const Instruction *instruction,
                   Position at);
