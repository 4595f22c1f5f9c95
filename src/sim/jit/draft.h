// A draft: a block that is made in a fraction of the time, for code that may not run for long.
// Each operation of a routine becomes an action on the same slots, and nothing is shared or
// folded. Drafts have the same pins and exits as other blocks, so the two jump to each other.
#pragma once

#include "sim/jit/block.h"
#include "sim/jit/place.h"

enum { MAX_ACTIONS = 256, MAX_DRAFT_PATHS = 48 };

// What a node of the same kind does, but with places for operands:
//   NODE_SET, NODE_OPERATION, NODE_TEST, NODE_LOAD, NODE_STORE, NODE_GUARD, NODE_TRAP
//   NODE_SELECT: if a is not 0, to = b
typedef struct {
    uint8_t kind, scale;
    Operation operation; // of an access, only the `bits`
    Test test;
    bool is_passed_on; // only the next action reads the result, which need not reach its slot
    Slot to;
    Place a, b;
    uintptr_t address;
    Path *side;
} Action;

// The block's paths have no nodes. An EXIT_COMPUTED finds its address in the program counter.
struct Draft {
    Block block;
    Action actions[MAX_ACTIONS];
    int action_count;
    Path sides[MAX_DRAFT_PATHS];
};

// Room for one draft at a time.
Draft *draft_new(Arena *arena, const Machine *machine);

// NULL if the first instruction does something that drafts leave to real blocks.
Block *draft_build(Draft *draft, Sim *sim, Decoded *first, const BlockOptions *options);
