// A module: one whole program in the structured form, as a front end leaves it.
#pragma once

#include "ir/ir.h"

// Globals and arrays start as zero. An array's
// subscript is not checked. The `index` of each is its place here.
typedef struct {
    IrVars globals;
    VEC(const IrArray *) arrays;
    VEC(const IrFunction *) functions;
    const IrFunction *entry; // one of `functions`; it halts, and nothing calls it
} IrModule;
