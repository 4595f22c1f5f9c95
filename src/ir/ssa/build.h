// From the structured form to the SSA form.
#pragma once

#include "ir/module.h"
#include "ir/ssa.h"

// Adds a program to a module. A local that is read before it is assigned is 0.
void ssa_build(SsaModule *module, const IrModule *source);
