// A run without input or output, which finds the cells that a program needs.
#pragma once

#include "sim/sim.h"

enum { REHEARSED_STEPS = 2000000 };

typedef struct {
    Cells *addresses; // for each memory: all that were loaded or stored, once each, in no order
    uint64_t instructions;
    bool is_complete; // it halted, and never looked for input
} Rehearsal;

// Returns NULL if it reported that the program cannot be simulated.
const Rehearsal *rehearse(Arena *arena, Diags *diags, const Machine *machine,
                          const Program *program);
