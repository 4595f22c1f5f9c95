// The checks of a description that loading leaves out.
#pragma once

#include "codegen/codegen.h"

// Tries the assembly that it holds, and warns of likely slips. Fills `compiling` as for a program
// at the usual address. False if it reported an error.
bool check_machine(Arena *arena, Diags *diags, const Machine *machine, CodegenOptions *compiling);
