// The effects of a form: its semantics, run on unknown operands, as one pattern
// for each thing that it changes. Branches that are rare or fault are not taken.
#pragma once

#include "codegen/target/target.h"

enum { MAX_STORES = 8 };

typedef struct {
    const IrArray *memory;
    const IrExpr *address, *value;
} Store;

typedef struct {
    const IrExpr *operands[MAX_OPERANDS]; // NULL where they are kept
    Status status;
    const IrExpr *pc;
    Store stores[MAX_STORES];
    int store_count;
} Effects;

// A path through the semantics that only halts or writes output.
typedef struct {
    const IrStmt *statement;
    const IrExpr *value;
    Demand demands[MAX_DEMANDS];
} Request;

typedef struct {
    Rule rule;        // with the form and its operands
    bool has_effects; // false if the usual path is of no use, or is a request
    Effects effects;
    VEC(Request) requests;
} Behaviour;

Behaviour behaviour_of(Target *target, const Form *form);
