// Sets of positions in a routine.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

// `to` is not included.
typedef struct {
    int from, to;
} Range;

// Ascending, and not touching.
typedef VEC(Range) Ranges;

// For a range that starts no earlier than the last.
static inline void ranges_append(Arena *arena, Ranges *ranges, Range range) {
    if (!ranges->count || LAST(*ranges).to < range.from)
        PUSH(arena, *ranges, range);
    else if (LAST(*ranges).to < range.to)
        LAST(*ranges).to = range.to;
}

bool ranges_hold(const Ranges *ranges, int position);
bool ranges_overlap(const Ranges *a, const Ranges *b);
void ranges_add(Arena *arena, Ranges *to, const Ranges *more);
