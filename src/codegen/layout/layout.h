// The stages of putting a routine's blocks in a row.
#pragma once

#include "codegen/compiler.h"

// tails.c: where blocks end alike and go the same way, all but one jump into that one.
void merge_tails(const Compiler *c, Routine *routine);

// By block: how often each edge of its branch is taken, in the units of its `weight`.
typedef struct {
    float weights[2];
} Shares;

// order.c: the blocks that can be reached, so that control mostly falls from one to the next.
Blocks order_blocks(const Compiler *c, const Routine *routine, const Shares *shares);
