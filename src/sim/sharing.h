// Routines that serve every instruction with the same cells, wherever it lies. Most of a large
// program repeats a few thousand instructions, which are then decoded and specialised only once.
#pragma once

#include "sim/fetch.h"

typedef struct {
    uint64_t cells; // packed
    const Form *form;
    Routine *routine;
    // A stencil is copied for each address, with constants for the parameters that tell that. So is
    // a routine with a branch, which learns which way it goes there.
    bool is_stencil;
    uint8_t length;
    Slot first_parameter;
} SharedRoutine;

// Start with the first two members set.
typedef struct {
    Arena *arena;
    const Machine *machine;
    uint8_t *verdicts;       // for each form
    SharedRoutine *routines; // the latest for each hash
    uint64_t lengths;        // a bit for each that they have had
} Sharing;

// What `count` cells from `first` on begin with, or NULL.
const SharedRoutine *sharing_find(const Sharing *sharing, const Cells *from, uint64_t first,
                                  int count);

// Starts to load what that will look at.
void sharing_expect(const Sharing *sharing, const Cells *cells, uint64_t first, int count);

bool sharing_admits(Sharing *sharing, const Reading *reading);

// A bit for each parameter of the form that a routine must leave open to be shared.
uint32_t parameters_of_place(const Form *form);

// NULL if the routine computes with those parameters, so that it is better made for its address.
const SharedRoutine *sharing_add(Sharing *sharing, const Reading *reading, Routine *routine,
                                 Slot first_parameter);

// A copy of a stencil for the instruction that has been read.
Routine *fill_stencil(Arena *arena, State *state, const SharedRoutine *stencil,
                      const Reading *reading);
