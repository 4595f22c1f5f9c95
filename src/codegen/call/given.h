// The routines that a convention gives in assembly. They follow the standard ABI.
#pragma once

#include "codegen/compiler.h"

// Makes the operations that they do known to the optimiser.
void add_given_costs(Compiler *c);

// For a legal module: adds a symbol for each.
void declare_given_routines(Compiler *c);

// Replaces the operations and requests that they stand for with calls.
void call_given_routines(Compiler *c, SsaFunction *function);

// Once all else is laid out: adds those that are called, and the code for the start.
void add_given_routines(Compiler *c);
