// A routine's frame, and the code that goes with it. From the top of the stack:
// a call's arguments and saved registers, the slots, the link register or the
// return address, and the routine's own arguments. There is no frame pointer.
#pragma once

#include "codegen/select/select.h"

typedef enum {
    IN_REGISTER,
    SAVED_AT_CALLS, // in a register, and on the stack during calls
    IN_SLOT,
    IN_PARAMETER, // where the caller left it
} Residence;

typedef struct {
    Residence residence;
    int index; // of the slot or parameter
} Home;

typedef struct {
    const Steps *selected; // of each block, before any frame code
    Reg register_end;      // of those steps
    Home *homes;           // by register
    int slot_count;
} Frame;

// Refills the routine's blocks, from `arena`, with the selected steps and the code
// that they need for the frame. That takes new registers, which live briefly.
void add_frame_code(Compiler *c, Arena *arena, Routine *routine, const Frame *frame);
