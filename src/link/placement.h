// The extents of all sections in one memory, in the order of their addresses.
#pragma once

#include "object/object.h"

typedef struct {
    const Section *section;
    const Extent *extent;
} Placement;

typedef VEC(Placement) Placements;

// Empty extents are left out.
Placements placements_in(Arena *arena, const Object *object, int memory);

static inline Wide placement_end(const Placement *placement) {
    return (Wide)placement->extent->address + placement->extent->count;
}
