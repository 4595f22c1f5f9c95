// A routine's frame, once its registers are real: the code that makes it, uses it and leaves it.
#pragma once

#include "codegen/select/select.h"

// frame.c: turns the steps that waited into others, and completes the routine's `frame`,
// `destroys` and `alignment`. False if some step has too few free registers for that.
bool add_frame_code(Compiler *c, Arena *arena, Routine *routine, int slot_count);

// scavenge.c: gives the virtual registers of a few steps real ones from `usable`, other than those
// that are `needed` after them. False if there are too few.
bool scavenge(Arena *arena, Steps *steps, RegSet usable, RegSet needed);
