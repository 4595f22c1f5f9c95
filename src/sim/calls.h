// The calls that are open. A machine that is debugged gets a register and a memory more, and its
// calls and returns get semantics that keep a stack there. So every engine keeps it at full speed.
#pragma once

#include "sim/fetch.h"

typedef struct {
    const Register *depth; // NULL: no stack is kept
    const Memory *stack;
    const IrExpr *stack_pointer;
} Calls;

// Gives the machine that is to be simulated.
const Machine *calls_extend(Arena *arena, const Machine *machine, const IrExpr *stack_pointer,
                            Calls *calls);

// Adds an instruction's semantics, with what it does to the stack.
void calls_add_semantics(Sim *sim, RoutineBuilder *builder, const Instruction *instruction,
                         Position at, const IrExpr *const *arguments);

// The machine has just entered a handler, which is to come back to `address`.
void calls_note_interrupt(Sim *sim, uint64_t address);

// How many of the stack's first cells count.
uint64_t calls_live_cells(const Sim *sim);
