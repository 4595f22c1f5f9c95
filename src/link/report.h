// Reports on where things lie in a linked program.
#pragma once

#include "isa/machine.h"
#include "object/object.h"

// `name = 0x...` lines: each memory's labels by address, then the constants by name.
void write_symbols(Arena *scratch, const Machine *machine, const Program *program, Writer *out);

// For each memory, what is used, reserved and free, and what each unit gave.
// The object has been linked without errors.
void write_map(Arena *scratch, const Machine *machine, const Object *object, Writer *out);
