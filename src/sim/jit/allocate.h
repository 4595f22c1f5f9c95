// Keeps track of where a block's values are while a host writes its code, node by node.
// Wherever a path can be left, a pinned host register has the value of the one that it stands for.
#pragma once

#include "sim/jit/host.h"

enum { MAX_HOST_REGISTERS = 32 };

// Where a value was when a side path was taken.
typedef struct {
    Node *node;
    uint32_t registers;
    Slot copy;
} Whereabouts;

typedef struct {
    VEC(Whereabouts) values;
    Slot next_spill;
} Snapshot;

// Start with the first five members set.
typedef struct {
    Arena *arena;
    const Linkage *linkage;
    uint32_t temporaries; // a mask of at least two registers that no pin takes
    CopyWriter *write_copy;
    void *context;

    Node *node; // being written
    int position;
    Nodes live;
    Node *holders[MAX_HOST_REGISTERS];
    Slot next_spill;
} Allocator;

void allocator_begin_main(Allocator *a, const Path *path);
Snapshot allocator_snapshot(const Allocator *a);
void allocator_begin_side(Allocator *a, const Path *path, const Snapshot *snapshot);

// Turns to the next node of the path.
void allocator_advance(Allocator *a, Node *node);

// The place of an operand. It holds the value until the host writes the node's
// result or a vacated register.
Place place_of(const Node *operand);

// A register with the operand in it. At most two operands of a node may ask.
int operand_register(Allocator *a, Node *operand);

// A register for the node's result. It may be the place of any operand.
int result_register(Allocator *a);

// Lets the host overwrite some of the temporaries.
void vacate_registers(Allocator *a, uint32_t mask);

// Lets the host overwrite a slot that is not pinned.
void vacate_slot(Allocator *a, Slot slot);

// Does all of a NODE_SET.
void assign_slot(Allocator *a, Slot slot, Node *value);
