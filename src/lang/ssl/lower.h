// What the two halves of the lowering from SSL's tree to the IR share. Names are
// checked on the way; after an error it goes on with a zero.
#pragma once

#include "ir/module.h"
#include "lang/ssl/tree.h"

// A variable, an array or a function; none of them if the name is unknown and has been reported.
typedef struct {
    const SslStmt *declaration;
    const IrVar *var;
    const IrArray *array;
    IrFunction *function;
} SslSymbol;

// The state of one function, or of the top-level code.
typedef struct {
    IrFunction *function;
    const SslStmt *definition; // NULL for the top-level code
    IrBody *body;              // where statements go
    Span span;                 // of the statement in hand
    Map locals;
    IrVars temporaries;
    size_t temporaries_in_use; // none outlives its statement
} SslScope;

typedef struct {
    Arena *arena, *scratch;
    Diags *diags;
    IrModule *module;
    Map globals, functions;
    SslScope scope;
} SslLowering;

// Appends a statement, with the span of the one in hand.
void ssl_emit(SslLowering *l, IrStmt statement);

// Directs statements into a new block or loop, until it is closed.
typedef struct {
    IrStmt statement;
    IrBody *outer;
} SslRegion;

int ssl_open(SslLowering *l, SslRegion *region, IrStmtKind kind);
void ssl_close(SslLowering *l, SslRegion *region);

// These emit the calls within `e`, and give what is left.
const IrExpr *ssl_lower_value(SslLowering *l, const SslExpr *e);
void ssl_lower_assignment(SslLowering *l, const SslExpr *target, const SslExpr *value);

// Breaks to `label` if the truth of `condition` is `when`, looking at no more than it must.
void ssl_break_if(SslLowering *l, const SslExpr *condition, bool when, int label);
