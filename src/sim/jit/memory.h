// What a block knows of memory from its own loads and stores, so that it need not load again.
#pragma once

#include "sim/jit/block.h"

enum { MAX_KNOWN_CELLS = 24 };

typedef struct {
    const Node *access;
    Node *value;
} KnownCell;

// A zeroed one knows nothing. The oldest come first, and make way for others.
typedef struct {
    KnownCell cells[MAX_KNOWN_CELLS];
    int count;
} KnownMemory;

// What this load would give, or NULL.
Node *memory_recall(const KnownMemory *memory, const Node *load);

// Notes a load and its result, or a store and its value.
void memory_note(KnownMemory *memory, const Node *access, Node *value);
