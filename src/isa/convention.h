// A convention: what a compiler must be told about a machine, because no
// instruction's semantics say it.
#pragma once

#include "isa/machine.h"

enum { MIN_CONVENTION_REGISTERS = 3, MAX_CONVENTION_REGISTERS = 61 };

struct Convention {
    VEC(const Register *) registers; // free for compiled code, the preferred first; of one width
    const Register *stack_pointer;
    const Register *link; // takes the return address of a call; NULL if the stack does

    bool sets_stack_pointer; // at the start of a program
    uint64_t stack_start;

    const Memory *memory; // of the globals and the stack
    uint64_t first_global, last_global;
    Span span;
};
