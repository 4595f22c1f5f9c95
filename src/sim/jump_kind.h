// Tells calls and returns from other jumps, by what their semantics do.
#pragma once

#include "isa/instruction.h"

typedef enum {
    JUMP_PLAIN,
    JUMP_CALL,     // it jumps, and keeps something made from its own address
    JUMP_COMPUTED, // it jumps to an address that no operand gives, as a return does
} JumpKind;

// Nothing stays in the arena.
JumpKind jump_kind_of(Arena *arena, const Machine *machine, const Instruction *instruction,
                      Position at);
