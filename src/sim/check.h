// Compares a run, step by step, with what some hardware did. docs/hardware.md has the format.
#pragma once

#include "sim/sim.h"

// The hardware's side: a file, or a simulation that runs along.
typedef struct {
    const char *name; // for messages, such as "the trace"
    const char *path; // of a file, whose lines messages then point at; else NULL
    void *context;
    // The next line, which lasts until the next call. False at the end.
    bool (*read_line)(void *context, Text *line);
    // Takes the console's answer to an `ask`. NULL for a file, which may end at any step.
    void (*answer)(void *context, uint64_t value);
} Witness;

typedef struct Check Check;

// The run stops at the first difference, which is reported, and at the end of the witness.
Check *sim_start_check(Sim *sim, Diags *diags, const Witness *witness);

// After the run. Reports a witness that goes on, and gives whether all agreed.
bool check_finish(Check *check);

uint64_t check_steps(const Check *check);       // that agreed
uint64_t check_clocks(const Check *check);      // as the witness last gave them
bool check_has_seen_values(const Check *check); // other than addresses
bool check_has_ended_run(const Check *check);
