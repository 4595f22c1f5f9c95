// Finds how to get from each instruction of a routine to its caller, by following what the
// instructions do to the stack pointer and to the registers that the caller counts on.
#pragma once

#include "codegen/emit/emitter.h"

typedef struct {
    DebugRegisters *registers;
    VEC(Reg) traced; // as in `registers`; a return address on the stack is traced as REG_LINK
    int numbers[FIRST_VIRTUAL];
} Unwinder;

Unwinder unwinder_for(Emitter *e);

// From the frame's address to the stack pointer with which a routine starts.
static inline int64_t offset_at_call(const Target *target) {
    return grows_down(target) ? -(int64_t)target->return_cells : (int64_t)target->return_cells;
}

// Fills the description's frames. The routine's steps start at that station.
void find_frames(Emitter *e, const Unwinder *unwinder, const Routine *routine, size_t first_station,
                 DebugRoutine *description);
