// Where a section goes. The assembler and the linker both ask here, so that they agree.
#pragma once

#include "isa/machine.h"

// The rule with the longest name that `name` is or extends, as `.text.init` does `.text`; or NULL.
const SectionRule *section_rule_named(const Machine *machine, const char *name);

// The rule that a section follows if the description lacks it: the last of that memory's
// code and data. NULL if there is no such memory.
const SectionRule *section_rule_for_others(const Machine *machine, int memory);
