// Trial runs: the start of a joined program, with no input and with its output dropped.
#pragma once

#include "object/program.h"
#include "vm/abi.h"

typedef struct {
    const uint32_t *runs; // of the instruction at each address
    const bool *touched;  // whether the byte there was read or written as data
    bool is_whole;        // the program has ended, and asked for no input
} TrialRun;

// Of an interpreted program. False if it reported an error.
bool try_program(Arena *arena, Diags *diags, const Abi *abi, const Program *program,
                 TrialRun *trial);

// Whether a guarding host stops the program, and if so at which byte.
bool trial_breaks_guard(Arena *arena, Diags *diags, const Machine *guarding, const Program *program,
                        uint32_t *address);
