// Which blocks every path to a block must pass through.
#pragma once

#include "ir/ssa.h"

// All are by block index.
typedef struct {
    int *parents;     // the nearest such block; 0 for the entry
    int *order, *end; // in a walk of the tree: a block's place, and the place after its subtree
} SsaDominators;

// The function is tidy.
SsaDominators ssa_dominators(Arena *arena, const SsaFunction *function);

// A block dominates itself.
static inline bool ssa_dominates(const SsaDominators *d, const SsaBlock *a, const SsaBlock *b) {
    return d->order[a->index] <= d->order[b->index] && d->order[b->index] < d->end[a->index];
}
