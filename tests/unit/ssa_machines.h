// Made-up machines, and checks of what passes on the SSA form promise them.
#pragma once

#include "ir/ssa.h"
#include "ir/traits.h"

Traits random_traits(uint64_t seed, int cell_bits, int word_bits);

// These fail the test, naming `name`.
void expect_sound(Arena *arena, const char *name, const SsaModule *module);
void expect_legal(Arena *arena, const char *name, const SsaModule *module, const Traits *traits);
