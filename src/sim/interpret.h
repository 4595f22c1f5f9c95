// The interpreter: the reference for what a routine means.
#pragma once

#include "sim/core.h"

// Is told of each operation once it is done. `a` is what its first operand held.
typedef void OpObserver(void *context, const Op *op, uint64_t a);

// Runs from `op`, and returns the operation that ended the routine. `observe` may be NULL.
Op *interpret_routine(Sim *sim, Op *op, OpObserver *observe, void *context);

// conclude.c. Counts the instruction whose routine ended at `last`, or stops the machine, or both.
// `observe`, which may be NULL, sees what is done about a fault, with `sim` as its context.
void conclude_instruction(Sim *sim, Decoded *decoded, Op *last, OpObserver *observe);

// probe.c. These take a step, or the rest of one, for the watcher of loads.
void step_watching_loads(Sim *sim);
void rest_watching_loads(Sim *sim, Decoded *decoded, Op *op);

// Runs the rest of an instruction, from `op`.
void interpret_rest(Sim *sim, Decoded *decoded, Op *op);

// Takes at least one step, and more until their count is `until`, the machine stops, an event is
// next or the cache of decoded instructions is full. If there is a translator, it also returns
// before a warm instruction.
void interpret(Sim *sim, uint64_t until);

// Likewise, given what is at the program counter.
void interpret_from(Sim *sim, Decoded *decoded, uint64_t until);
