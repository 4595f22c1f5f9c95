// A function's natural loops. A cycle that has several ways in is not one.
#pragma once

#include "ir/opt/pass.h"

typedef struct Loop Loop;
struct Loop {
    SsaBlock *header;
    SsaBlock *preheader; // the only way in, which leads nowhere else; or NULL
    SsaBlock *latch;     // the only way back, or NULL
    Loop *parent;
    int depth;      // 1 if it has no parent
    int height;     // 0 if it holds no other
    int first, end; // its blocks in `Loops.order`
    SsaBlocks own;  // those that are in no inner loop, in order
    Regions writes; // with the inner loops
    bool has_calls; // likewise
    int pressure;   // the most values that are live at once, after `measure_pressure`
};

typedef struct {
    SsaDominators dominators;
    VEC(Loop *) all;  // inner ones first
    Loop **innermost; // by block; NULL outside all
    SsaBlock **order; // each loop in one piece, and else as in the function
    int *places;      // by block, in that
    bool are_all_cycles;
} Loops;

// The function is tidy.
bool has_cycle(const SsaFunction *function);
Loops find_loops(const Optimizer *o);

// An estimate.
void measure_pressure(const Optimizer *o, Loops *loops);

// How many more values a loop can keep in registers.
int spare_registers(const Optimizer *o, const Loop *loop);

// Counts one more value as live throughout a loop.
void add_pressure(Loop *loop);

static inline bool loop_contains(const Loops *loops, const Loop *loop, const SsaBlock *block) {
    return loop->first <= loops->places[block->index] && loops->places[block->index] < loop->end;
}

static inline bool is_invariant(const Loops *loops, const Loop *loop, const SsaValue *value) {
    return ssa_is_placeless(value) || !loop_contains(loops, loop, value->block);
}

// Whether each round that goes on to another runs the block.
static inline bool runs_each_round(const Loops *loops, const Loop *loop, const SsaBlock *block) {
    return loop->latch ? ssa_dominates(&loops->dominators, block, loop->latch)
                       : block == loop->header;
}
