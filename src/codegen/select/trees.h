// From SSA values to trees. A value that is used once, soon after, becomes part of
// its user's tree; any other gets a register. There a test is 0 or 1.
#pragma once

#include "codegen/select/select.h"

typedef struct {
    Selector *selector;
    Arena *arena;          // the selector's when they were planned
    const IrExpr **leaves; // by value: its register or constant, once it has one
    uint8_t *depths;       // by value: of its tree, if it is part of its user's; else 0
} Trees;

Trees trees_plan(Selector *s, const SsaFunction *function);

// The tree for a use of `value`.
const IrExpr *tree_of(Trees *t, const SsaValue *value);
const IrExpr *test_of(Trees *t, const SsaValue *value);

// The tree that computes an operation or load, as it lies in a register.
const IrExpr *definition_of(Trees *t, const SsaValue *value);

// For a load or a store.
const IrExpr *address_of(Trees *t, const SsaValue *access);
bool may_reach_device(const SsaValue *access);
