// Which real registers are spoken for at each position of a routine.
#pragma once

#include "codegen/allocate/ranges.h"
#include "codegen/target/target.h"

typedef struct {
    RegSet taken;
    RegSet destroyed; // by a call
    RegSet wished;    // for, by values that have none yet
} Claims;

typedef struct {
    Claims throughout, somewhere;
} ClaimNode;

// A binary tree in an array, so that a long life costs little more than a short one: node i spans
// nodes 2i and 2i + 1. A leaf is a stretch of positions, which keeps the tree within the caches.
typedef struct {
    Claims *positions; // of the lives' ends, which fill no stretch
    ClaimNode *nodes;
    int leaf_count;
} Occupancy;

Occupancy occupancy_new(Arena *arena, int position_count);

// A quick way to start: give positions their claims, and then sum them up.
static inline Claims *occupancy_at(const Occupancy *occupancy, int position) {
    return &occupancy->positions[position];
}
void occupancy_sum_up(Occupancy *occupancy);

void occupancy_claim(Occupancy *occupancy, const Ranges *ranges, Claims claims);
Claims occupancy_during(const Occupancy *occupancy, const Ranges *ranges);
void occupancy_prefetch(const Occupancy *occupancy, int position);
