// What a build's assembly sources and objects offer to its compiled part, and ask of it.
#pragma once

#include "driver/compile.h"

// An archive's member counts if the module, or another input that counts, needs it.
SharedNames names_outside(const Compilation *c, const SsaModule *module);
