#include "link/placement.h"

#include <stdlib.h>

// By address; at one address, in the order of the source.
static int compare_placements(const void *left, const void *right) {
    const Placement *a = left, *b = right;
    if (a->extent->address != b->extent->address)
        return a->extent->address < b->extent->address ? -1 : 1;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    return (a->extent > b->extent) - (a->extent < b->extent);
}

Placements placements_in(Arena *arena, const Object *object, int memory) {
    Placements placements = {0};
    EACH (section, object->sections)
        if (section->memory == memory)
            EACH (extent, section->extents)
                if (extent->count)
                    PUSH(arena, placements, (Placement){section, extent});
    if (placements.count > 1)
        qsort(placements.items, placements.count, sizeof(Placement), compare_placements);
    return placements;
}
