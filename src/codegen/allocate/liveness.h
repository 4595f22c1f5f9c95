// Where a routine's virtual registers hold values that are still needed.
//
// Positions run through the blocks in order. A step reads at an even position and
// writes at the next, and each block has two more at its end.
#pragma once

#include "codegen/routine.h"

// `to` is not included.
typedef struct {
    int from, to;
} Range;

// Ascending, and not touching.
typedef VEC(Range) Ranges;

typedef struct {
    Ranges ranges;
    uint64_t weight; // of all its reads and writes
} Life;

typedef struct {
    Life *lives;       // by register, from FIRST_VIRTUAL
    int *block_starts; // and after them, the number of positions
} Liveness;

Liveness liveness_of(Arena *arena, const Routine *routine);

static inline Life *life_of(const Liveness *liveness, Reg reg) {
    return &liveness->lives[reg - FIRST_VIRTUAL];
}

static inline int position_of(const Liveness *liveness, const Block *block, const Step *step) {
    return liveness->block_starts[block->index] + 2 * (int)(step - block->steps.items);
}

bool ranges_overlap(const Ranges *a, const Ranges *b);
void ranges_add(Arena *arena, Ranges *to, const Ranges *more);

// The real registers that are needed before a step, given those needed after it.
// None is needed from one block to the next.
RegSet needed_before(const Step *step, RegSet after);
RegSet real_registers(const Step *step, unsigned operands);

// coalesce.c: gives one register to those that copies join, where their lives allow it.
void coalesce(Arena *arena, Routine *routine);
