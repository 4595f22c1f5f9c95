// clang and rustc lay data out little-endian, and their optimiser relies on that.
#pragma once

#include "ir/ssa/builder.h"

// The value is a whole number of bytes.
SsaValue *ssa_swap_bytes(SsaBuilder *b, SsaValue *value);

// Rewrites a module of 8-bit cells so that a big-endian machine keeps its data little-endian.
// No image can hold a reversed address, so the entry stores those. Without an entry, this gives
// the first data that needs one; else NULL.
const SsaSymbol *ssa_keep_little_endian(SsaModule *module, int word_bits);
