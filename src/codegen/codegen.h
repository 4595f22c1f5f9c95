// The back end: chooses a machine's instructions for a program, from what the
// description says that they do. docs/compiler.md tells how.
#pragma once

#include "ir/ssa.h"
#include "isa/code.h"

// An empty module with the machine's widths. Returns NULL if it reported, at `program`, that
// nothing can be compiled for the machine.
SsaModule *codegen_new_module(Arena *arena, Diags *diags, const Machine *machine, Span program);

// Uses the module up. Returns NULL if it reported an error, such as what the machine lacks.
// The code lives in `arena`.
const Code *codegen(Arena *arena, Diags *diags, const Machine *machine, SsaModule *module);
