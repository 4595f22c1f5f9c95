// The optimiser. It does what the module's goal asks for, and leaves every function tidy.
// It may move blocks and values, so keep no pointer to one.
#pragma once

#include "ir/ssa.h"
#include "ir/traits.h"

// Before `ssa_legalize`: the passes that see whole values and the whole program.
void ssa_optimize(SsaModule *module, const Traits *traits);

// After it: the passes that keep a function legal. Sets each block's `loop_depth`.
void ssa_polish(const SsaModule *module, SsaFunction *function, const Traits *traits);
