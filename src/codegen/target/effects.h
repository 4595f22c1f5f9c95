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
    const IrExpr *guard;   // what must hold of its numbers, or it faults; or NULL
    bool checks_registers; // it faults on some of their values
    int devices;           // that its accesses pass by
} Effects;

// A test that came out true on a path.
typedef struct Condition Condition;
struct Condition {
    const IrExpr *test;
    bool is_usual; // it only steers clear of a fault or a device
    const Condition *earlier;
};

// A path through the semantics that halts, or asks one thing of the host.
typedef struct {
    const IrStmt *statement;
    const IrExpr *value; // NULL for input
    const Condition *conditions;
    Effects effects;
} Request;

typedef struct {
    Rule rule;        // with the form and its operands
    bool has_effects; // false if the usual path is of no use, or is a request
    Effects effects;
    VEC(const Request *) requests;
} Behaviour;

// `rule` has the form, and the operands that are fixed.
Behaviour behaviour_of(Target *target, Rule rule);
