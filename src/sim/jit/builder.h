// The state of a block while it is built; shared by the files build*.c.
#pragma once

#include "sim/core.h"
#include "sim/jit/memory.h"
#include "sim/jit/ranges.h"

enum { MAX_OPEN_CALLS = 4, MAX_WRONG_GUESSES = 3 };

typedef struct {
    Arena *arena;
    Sim *sim;
    BlockOptions options;
    Point start;
    Block *block;
    Values *values;

    Path *path;
    Node **registers, **temporaries; // their values; NULL: as at the block's entry
    Decoded *decoded;                // the instruction under way
    int steps, turns;                // completed; and times round loops within instructions
    int loop_steps;                  // that it took to come back to the start; 0 until then
    uint64_t extra_cycles;           // of the completed steps
    Node *alarm_guard;               // the latest; it may be NULL
    KnownMemory memory;
    VEC(Range) ranges, guessed_ranges;
    Node *latest_trap;

    bool keeps_constant;              // the instruction under way has stored or set one
    int calls[MAX_OPEN_CALLS], depth; // the steps that look like calls, and have not returned
    uint64_t returned;                // a bit for each step within a call that has
} Builder;

static inline bool is_side(const Builder *b) {
    return b->path != &b->block->main;
}

static inline Node guard_on(const Node *test) {
    return (Node){NODE_GUARD, .test = test->test,
                  .operands = {test->operands[0], test->operands[1]}};
}

static ALWAYS_INLINE Node *add_effect(Builder *b, Node effect) {
    PUSH(b->arena, b->path->effects, value_fresh(b->values, effect));
    return LAST(b->path->effects);
}

Node *read_slot(Builder *b, Slot slot);
void write_slot(Builder *b, Slot slot, Node *value);

// Ends the path just before `op`; NULL is before the whole instruction.
void leave_before(Builder *b, Op *op, ExitKind exit);

// Each of these leaves `op` to the interpreter if a condition holds. They return
// false if that ended the path.
bool interpret_if(Builder *b, Op *op, Node *condition);
bool interpret_if_trapped(Builder *b, Op *op, Node trap);

// Adds a guard to the main path. If it is often taken, the block is built again.
Node *add_guess(Builder *b, Op *op, Node guard);

// Builds a load from a page table as a guess. Returns false if it is no such load.
bool guess_lookup(Builder *b, Op *op);

// A simpler index with the same value, if the page that it lies in has been guessed.
Node *within_guessed_page(Builder *b, Node *index);

// Builds a load or store of any kind. Returns false if that ended the path.
bool build_access(Builder *b, Op *op);

// What is in a cell now.
Node *load_cell(Builder *b, const Storage *storage, uint64_t index);
