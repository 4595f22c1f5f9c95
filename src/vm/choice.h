// Which of a program's instructions become native code.
#pragma once

#include "vm/tailor.h"

// Marks those of the named functions; or else all, or as many as there is room for. `has_traps`:
// the program may want to see each instruction. False if it reported an error.
bool choose_sites(Tailor *tailor, const Strings *functions, bool has_traps);
