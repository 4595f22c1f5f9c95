// Gives some of a block's predecessors a copy of it.
#pragma once

#include "ir/opt/pass.h"

enum { ALL_SUCCESSORS = -1 };

typedef struct {
    SsaBlock *block;
    SsaBlocks arrivals; // the predecessors that go to the copy
    int successor;      // the number of the only one that the copy goes on to
} Duplication;

typedef VEC(Duplication) Duplications;

// No block is its own successor, and no edge is in two of them. Gives what a pass should.
bool duplicate_blocks(Optimizer *o, const Duplications *plan);
