// Highlighting for a machine's assembly, for editors and pages that ask no language server.
#pragma once

#include "isa/dialect.h"

void write_textmate_grammar(Arena *scratch, const Machine *machine, const Dialect *dialect,
                            Writer *out);
void write_vim_syntax(Arena *scratch, const Machine *machine, const Dialect *dialect, Writer *out);
