// The disassembler: a program as source that assembles to the same cells.
#pragma once

#include "isa/dialect.h"
#include "object/program.h"

void disassemble(Arena *scratch, const Machine *machine, const Dialect *dialect,
                 const Program *program, Writer *out);
