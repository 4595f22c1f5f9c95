// The SSA form as text: the file that `corewright-llvm` writes. docs/ssa.md has the grammar.
#pragma once

#include "base/diag.h"
#include "ir/ssa.h"

// With `sources`, values and symbols name their files, lines and columns.
void ssa_write_module(Writer *out, const SsaModule *module, const Sources *sources);
void ssa_write_function(Writer *out, const SsaFunction *function);

// Adds the symbols of `text` to a module, joining those that are not private to the ones that
// it has. A module whose widths are 0 takes those of the text. `name` is for messages. Files that
// the text names are read for their spans, if they are there. False if it reported an error.
bool ssa_read(SsaModule *module, Diags *diags, const char *name, Text text);

// Reads a library's member, whose definitions give way to all that the module has, and to those
// of `taken_names`, which lie outside it.
bool ssa_read_member(SsaModule *module, Diags *diags, const char *name, Text text,
                     const Map *taken_names);
