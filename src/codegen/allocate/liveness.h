// Where a routine's virtual registers hold values that are still needed.
//
// Positions run through the blocks in order. A step reads at an even position and
// writes at the next, and each block has two more at its end.
#pragma once

#include "codegen/allocate/ranges.h"
#include "codegen/routine.h"

typedef struct {
    Ranges ranges;
    float read_weight, write_weight;
} Life;

typedef struct {
    Life *lives;       // by register, from FIRST_VIRTUAL
    int *block_starts; // and after them, the number of positions
} Liveness;

Liveness liveness_of(Arena *arena, const Routine *routine);

// The same for the spill slots, which `lives` has by their numbers.
Liveness liveness_of_homes(Arena *arena, const Routine *routine, int home_count);

static inline Life *life_of(const Liveness *liveness, Reg reg) {
    return &liveness->lives[reg - FIRST_VIRTUAL];
}

static inline int position_of(const Liveness *liveness, const Block *block, const Step *step) {
    return liveness->block_starts[block->index] + 2 * (int)(step - block->steps.items);
}

// coalesce.c: gives one register to those that copies join, where their lives allow it.
void coalesce(Arena *arena, Routine *routine);
