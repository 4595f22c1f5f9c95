// clang and rustc lay data out little-endian, and their optimiser relies on that.
#pragma once

#include "ir/ssa/builder.h"

// The value is a whole number of bytes.
SsaValue *ssa_swap_bytes(SsaBuilder *b, SsaValue *value);

// Rewrites the accesses of a module with 8-bit cells for a big-endian machine.
void ssa_keep_little_endian(SsaModule *module, int word_bits);
