// The shape of a routine's flow of control: its loops, and how often its blocks run.
#pragma once

#include "codegen/compiler.h"

typedef struct {
    Block *from, *to;
} Edge;

typedef VEC(Edge) Edges;

// A run of blocks in the routine's order. If the flow is irreducible, it has several ways in.
struct Loop {
    Loop *parent;
    int depth;
    int first, end; // indexes of blocks
    Edges entries, exits;
    float weight;       // of its entries
    bool splits_status; // the flags are needed across its border
};

// Then an edge is the only one to leave its block, or the only one to enter the other; the blocks
// of a loop lie together; and they have their `weight`, `loop` and `takes_status`.
void study_flow(Compiler *c, Routine *routine);

static inline bool loop_holds(const Loop *loop, const Block *block) {
    return block->index >= loop->first && block->index < loop->end;
}

// recipes.c: turns what makes a constant or an address into a STEP_RECIPE.
void find_recipes(Routine *routine);

// hoist.c
void share_recipes(Arena *arena, Routine *routine);

// wrap.c: marks the blocks that can do without the frame, and sets the routine's `maker`. Values
// get new registers there, so that the ones before need not be preserved ones.
void shrink_wrap(Arena *arena, Routine *routine);

// Has the first block make the frame after all.
void unwrap(Routine *routine);
