// Routines that serve every instruction with the same cells, wherever it lies. Most of a large
// program repeats a few thousand instructions, which are then specialised only once.
#pragma once

#include "sim/fetch.h"

// A zeroed one is empty.
typedef struct {
    uint8_t *verdicts; // for each form: whether it is the same at every address, if known
    struct SharedRoutine *routines;
} Sharing;

// Where the routine for this reading is kept. That holds NULL until the caller has put one
// there. NULL if it cannot be shared.
Routine **shared_routine(Arena *arena, Sharing *sharing, const Machine *machine,
                         const Reading *reading);

// One with a branch is not, since it learns which way that goes at its own address.
bool is_worth_sharing(const Routine *routine);
