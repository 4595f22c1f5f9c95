// Instructions that the assembler can never choose.
#pragma once

#include "isa/machine.h"

// For each form, by its index: an earlier one that takes all of its lines, or NULL.
const Form **find_shadows(Arena *arena, const Machine *machine);
