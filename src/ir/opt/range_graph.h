// A graph whose nodes each hold a range, which follows from those of its inputs.
#pragma once

#include "ir/range.h"
#include "ir/ssa.h"

typedef enum {
    NODE_FIXED,
    NODE_OPERATION,
    NODE_ASSUMPTION, // its first input, where that stands to the second in one of `orders`
    NODE_JOIN,       // inputs in pairs: each second one counts if the first is not empty
} NodeKind;

typedef struct {
    Range range;
    const SsaValue *value; // NULL for a block or an edge
    int first_input, input_count;
    uint8_t kind, orders, changes;
    bool closes_cycle;
} Node;

typedef struct {
    VEC(Node) nodes;
    VEC(int) inputs; // of all nodes
} RangeGraph;

static inline int *inputs_of(const RangeGraph *g, int node) {
    return &g->inputs.items[g->nodes.items[node].first_input];
}

static inline int width_of(const SsaValue *value) {
    return value ? MAX(1, MIN(value->bits, IR_MAX_BITS)) : 1;
}

// Fills the ranges of all nodes that are not fixed.
void range_graph_solve(Arena *scratch, RangeGraph *g);
