// Shortens a routine. Semantics copy each argument and spell each flag out, so about half of
// their operations are copies or repeats. Stores, loads and writes to registers all stay, in order.
#pragma once

#include "sim/routine.h"

// All jumps must go forward. Returns where in `ops` the shorter routine starts; it ends as before.
int tidy_ops(Arena *scratch, Op *ops, int count, Slot first_temporary, int temporary_count);
