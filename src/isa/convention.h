// A convention: what a compiler must be told about a machine, because no
// instruction's semantics say it.
#pragma once

#include "isa/machine.h"

enum { MIN_CONVENTION_REGISTERS = 3, MAX_CONVENTION_REGISTERS = 61 };

// Holds compiled data where the description has no section for it.
#define GLOBALS_SECTION ".globals"

typedef VEC(const Register *) RegisterList;

struct Convention {
    RegisterList registers; // free for compiled code, the preferred first; of one width
    const Register *stack_pointer;
    const Register *link; // takes the return address of a call; NULL if the stack does

    // The ABI. These registers are among those above.
    RegisterList arguments, results, preserved;
    const Register *frame_pointer; // NULL: any will do
    uint64_t stack_alignment;      // at calls, in cells; 0: as C needs it
    bool splits_arguments;         // a wide one may start in a register and end on the stack
    bool has_unnamed_in_registers;
    const Form *interrupt_return; // or NULL

    bool sets_stack_pointer; // at the start of a program
    uint64_t stack_start;
    uint64_t stack_size; // 0: it has no limit of its own

    const Memory *memory; // of the globals and the stack
    uint64_t first_global, last_global;
    Span span;
};
