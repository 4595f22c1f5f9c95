// The last step of every build: joins placed sections into one image for each memory.
#pragma once

#include "isa/machine.h"
#include "object/object.h"

// Reports overlaps and overflows, and then returns false. It does not look at cells.
bool link_check(Arena *arena, Diags *diags, const Machine *machine, const Object *object);

// Reports overlaps and overflows, and then returns NULL. The program shares cells,
// symbols and lines with `object`, which must live as long.
const Program *link_program(Arena *arena, Diags *diags, const Machine *machine,
                            const Object *object);
