// Rewrites the SSA form into what a machine can do.
#pragma once

#include "ir/ssa.h"
#include "ir/traits.h"

// Splits every value that is wider than `bits`, low part first.
void ssa_narrow(SsaModule *module, int bits);

// Afterwards, in every function, and in the helpers that this adds to the module:
// - each value is a word, or one bit. Only tests and phis give one bit, and NOT, AND, OR and XOR
//   of such. Only those, selects, branches and ZEXT use one. There is no SEXT or TRUNC;
// - each operation has a cost in the traits, or is a shift by a constant that it can do;
// - each access has a width and an alignment that the machine allows;
// - a switch has a case for each value from 0 to its last, and its operand is one of those.
// If the traits keep whole values, only the second holds, and the fourth.
void ssa_legalize(SsaModule *module, const Traits *traits);
