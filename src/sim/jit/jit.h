// The translator: runs warm code as host code, and leaves the rest to the interpreter.
#pragma once

#include "sim/core.h"

// NULL if there is no translator for this host, or it gives no executable memory.
Jit *jit_new(Sim *sim, const SimOptions *options);
void jit_free(Jit *jit);

// Takes steps until their count is about `until`, but never more than `limit`. Returns
// earlier if the machine stops or the cache of decoded instructions is full.
void jit_run(Jit *jit, uint64_t until, uint64_t limit);

// Drops all translations.
void jit_forget(Jit *jit);
