// A second look at a description that loads: what is legal in it, but likely a slip.
#pragma once

#include "isa/machine.h"

// Warns of ignored bits, of instructions, operands and names that nothing can use, and of missing
// semantics.
void review_machine(Arena *scratch, Diags *diags, const Machine *machine);

// Says what the description gives, and which opcodes are free.
void write_summary(Arena *scratch, const Machine *machine, Writer *out);
