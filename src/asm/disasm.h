// The disassembler: a program as source that assembles to the same cells.
#pragma once

#include "isa/dialect.h"
#include "object/unit.h"

void disassemble(Arena *scratch, const Machine *machine, const Dialect *dialect,
                 const Program *program, Writer *out);

// Writes each section from address 0, with its labels, and its fixups in comments.
void disassemble_unit(Arena *scratch, const Machine *machine, const Dialect *dialect,
                      const Unit *unit, Writer *out);
