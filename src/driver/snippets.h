// The assembly in a convention, which the back end must know the cells of but cannot assemble.
#pragma once

#include "codegen/codegen.h"

// Fills the options' `snippets`, as if they lay in a row from its `origin`. False if it reported an
// error.
bool assemble_snippets(Arena *arena, Diags *diags, const Machine *machine, CodegenOptions *options);

// Runs each that is a routine, and holds it to its meaning. False if it reported an error.
bool try_snippets(Arena *arena, Diags *diags, const Machine *machine,
                  const CodegenOptions *options);
