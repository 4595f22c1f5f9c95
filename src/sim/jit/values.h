// Builds the values of a block: folds them, shares equal ones, and rewrites
// operations at odd widths in terms of those that hosts have.
#pragma once

#include "sim/jit/block.h"

enum { VALUE_BUCKETS = 512, NODES_AT_A_TIME = 32 };

// Start with `arena` set.
typedef struct {
    Arena *arena;
    Node *buckets[VALUE_BUCKETS];
    Nodes assumed;
    Node *spare; // the rest of the latest NODES_AT_A_TIME
    int node_count;
} Values;

// A node that is shared with no other, as an effect must be. It is inline, and copies member by
// member, so that the caller's `node` need never be in memory.
static ALWAYS_INLINE Node *value_fresh(Values *v, Node node) {
    if (v->node_count++ % NODES_AT_A_TIME == 0)
        v->spare = NEW_ARRAY(v->arena, Node, NODES_AT_A_TIME);
    Node *fresh = v->spare++;
    fresh->kind = node.kind;
    fresh->op = node.op;
    fresh->bits = node.bits;
    fresh->operand_bits = node.operand_bits;
    fresh->scale = node.scale;
    fresh->test = node.test;
    for (int i = 0; i < NODE_OPERANDS; i++)
        fresh->operands[i] = node.operands[i];
    fresh->constant = node.constant;
    fresh->possible = node.possible;
    fresh->destination = fresh->copy = NO_SLOT;
    return fresh;
}

Node *value_constant(Values *v, uint64_t constant);
Node *value_entry(Values *v, Slot slot, int bits);

// As ir_apply. `b` is ignored by an operation of one operand.
Node *value_apply(Values *v, IrOp op, int bits, int operand_bits, Node *a, Node *b);
Node *value_select(Values *v, Node *condition, Node *yes, Node *no);
Node *value_swap_bytes(Values *v, Node *a, int bits);

// Whether `a` is not 0, or its opposite: a NODE_TEST or a constant.
Node *value_as_test(Values *v, Node *a, bool is_negated);

// Takes a NODE_TEST to hold, until all is retracted but the first `count` of `assumed`.
void value_assume(Values *v, Node *test);
void values_retract(Values *v, size_t count);

static inline Node *value_now(Node *node) {
    return node->known ? node->known : node;
}

static inline bool is_constant(const Node *node) {
    return node->kind == NODE_CONSTANT;
}

static inline bool is_operation(const Node *node, IrOp op) {
    return node->kind == NODE_OPERATION && node->op == op;
}
