// The x86-64 host. RBP points into the slots and R15 holds the budget. RAX is scratch
// within one node. RCX, RDX and the registers that no pin takes hold temporaries.
#pragma once

#include "sim/jit/allocate.h"
#include "sim/jit/x64/encode.h"

static const X64Register BASE = RBP, BUDGET = R15;

// A comparison whose outcome is still in the host's flags.
typedef struct {
    const Node *a, *b; // NULL: there is none
    int size;
} Comparison;

typedef struct {
    X64 x;
    const Linkage *linkage;
    Allocator allocator;
    Comparison comparison;
} Emitter;

// What BASE holds. It is past the first slots, so that more are a short displacement away.
static inline const uint64_t *base_address(const Linkage *linkage) {
    return linkage->state->slots + 16;
}

X64Operand slot_operand(const Linkage *linkage, Slot slot);
CopyWriter emit_copy;

// Sets the host's flags for the node's test, and returns the condition under which it holds.
X64Condition emit_test(Emitter *e, const Node *node);

// The memory that an access is to. It may use RAX.
X64Operand emit_address(Emitter *e, const Node *node);

// Writes a node that does not leave the path.
void emit_node(Emitter *e, Node *node);
