// Sets of expressions in which no two have the same operation, width and very operands. Whoever
// builds only from members gets one address for equal logic.
#pragma once

#include "ir/ir.h"

typedef struct {
    uint64_t hash;
    IrExpr *member; // NULL: the entry is free
} ShapeEntry;

// A zeroed one is empty.
typedef struct {
    ShapeEntry *entries;
    size_t count, capacity;
} Shapes;

// The member that is like `e`, or NULL.
IrExpr *shapes_find(const Shapes *shapes, const IrExpr *e);

// There is none like it yet.
void shapes_add(Arena *arena, Shapes *shapes, IrExpr *member);
