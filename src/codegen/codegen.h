// The back end: chooses a machine's instructions for a program, from what the
// description says that they do. docs/compiler.md tells how.
#pragma once

#include "ir/module.h"
#include "isa/code.h"

// Returns NULL if it reported an error, such as what the machine lacks (a
// convention, for one). The code lives in `arena`.
const Code *codegen(Arena *arena, Diags *diags, const Machine *machine, const IrModule *module);
