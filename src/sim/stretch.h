// Stretches: the routines of warm instructions, joined along their likely way into one straight
// line for the interpreter. That spares it the work between instructions, and the flags that
// nothing reads. Wherever a stretch is left, the instruction's own routine goes on.
#pragma once

#include "sim/decoded.h"

enum { MAX_STRETCH_STEPS = 48 };

typedef struct {
    Decoded *const *instructions; // up to the one under way, which is at `steps`
    Op *op;                       // to go on with
    uint64_t pc;
    uint64_t steps, cycles; // that are complete, and not yet counted
} StretchExit;

// An operation that may leave has the number of its exit as `to`.
struct Stretch {
    uint64_t era; // of the cache, in which alone it holds
    StretchExit *exits;
    Op ops[];
};

// The stretch that starts with this warm instruction. NULL if it has to get warm again.
Stretch *stretch_at(Sim *sim, Decoded *first);
