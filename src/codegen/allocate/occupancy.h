// Which real registers are spoken for at each position of a routine.
#pragma once

#include "codegen/allocate/liveness.h"

typedef struct {
    RegSet taken;
    RegSet destroyed; // by a call
    RegSet wished;    // for, by values that have none yet
} Claims;

// A binary tree in an array: node i has the claims of nodes 2i and 2i + 1, and the
// positions are its leaves. So to ask about a long life costs little more than a short one.
typedef struct {
    Claims *nodes;
    int position_count;
} Occupancy;

Occupancy occupancy_new(Arena *arena, int position_count);
void occupancy_claim(Occupancy *occupancy, Range range, Claims claims);
Claims occupancy_during(const Occupancy *occupancy, const Ranges *ranges);
