// The SSA form of a function, for the optimiser and the back end: blocks of
// values, each defined once. Locals are gone; globals and arrays are loaded and stored.
#pragma once

#include "ir/ir.h"

typedef enum {
    SSA_CONSTANT, // lies in no block
    SSA_PARAMETER,
    SSA_PHI, // an operand for each predecessor
    SSA_OPERATION,
    SSA_LOAD, // a subscript, if it is of an array

    // These have effects.
    SSA_STORE, // the value; then a subscript, if it is to an array
    SSA_CALL,
    SSA_HOST,

    // One of these ends each block.
    SSA_JUMP,
    SSA_BRANCH, // to the first successor if its operand is 1, else to the second
    SSA_RETURN,
    SSA_HALT,
} SsaKind;

typedef struct SsaValue SsaValue;
struct SsaValue {
    SsaKind kind;
    int bits; // 0: it gives no value
    int id;   // below the function's `value_count`
    int use_count, operand_count;
    SsaValue **operands;
    Span span;
    union {
        uint64_t constant;
        int parameter;
        IrOp op;
        struct {
            const IrVar *global; // one of these two
            const IrArray *array;
        };
        const IrFunction *callee;
        IrService service;
    };
};

// A block with two successors is the only predecessor of each, so there is
// always a place for the copies that a phi stands for.
typedef struct SsaBlock SsaBlock;
struct SsaBlock {
    int index, loop_depth;
    VEC(SsaValue *) values; // the parameters or phis come first
    VEC(SsaBlock *) predecessors;
    SsaBlock *successors[2];
};

typedef struct {
    const IrFunction *source;
    VEC(SsaBlock *) blocks; // all can be reached; each comes after those that dominate it
    int value_count;
} SsaFunction;

// A local that is read before it is assigned is 0. The result has no dead values.
SsaFunction *ssa_build(Arena *arena, const IrFunction *function);

// Drops the values that no effect depends on, and counts the uses of the rest.
void ssa_remove_dead(Arena *arena, SsaFunction *function);

static inline bool ssa_has_effect(const SsaValue *value) {
    return value->kind >= SSA_STORE;
}

// Text for people and tests.
void ssa_write(Writer *out, const SsaFunction *function);
