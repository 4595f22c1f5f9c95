// The back end for a convention with virtual registers. It shares the optimiser, the placing of
// data, the layout and the emitter with the other.
#pragma once

#include "codegen/compiler.h"

typedef struct Backend Backend;

int pointer_bits_of(const Machine *machine);

// Finds what the machine can do, and gives the compiler its target and traits.
Backend *accumulator_open(Compiler *c, const Machine *machine);

// Each is what a missing instruction would do.
Strings lacks_for_any_program(Backend *b);
Strings lacks_for_c(Backend *b);
CVerdict accumulator_verdict(Backend *b);

// For a legal module: makes and lays out all routines.
void accumulator_compile(Backend *b);
