// Which blocks every path to a block must pass through.
#pragma once

#include "ir/ssa.h"

// All are by block index.
typedef struct {
    int *parents;     // the nearest such block; 0 for the entry
    int *order, *end; // in a walk of the tree: a block's place, and the place after its subtree
} SsaDominators;

// Of any graph whose blocks each come after one of their predecessors, but for the first. Those of
// block i are `sources[starts[i]]` up to `sources[starts[i + 1]]`.
SsaDominators dominators_of(Arena *arena, int count, const int *starts, const int *sources);
// The function is tidy.
SsaDominators ssa_dominators(Arena *arena, const SsaFunction *function);

// A block dominates itself.
static inline bool ssa_dominates(const SsaDominators *d, const SsaBlock *a, const SsaBlock *b) {
    return d->order[a->index] <= d->order[b->index] && d->order[b->index] < d->end[a->index];
}
