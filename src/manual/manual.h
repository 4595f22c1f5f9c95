// The manual: a machine as one HTML page that needs no other file and no script.
#pragma once

#include "isa/machine.h"

// `sources` holds the text of the description.
void write_manual(Arena *scratch, const Sources *sources, const Machine *machine, Writer *out);
