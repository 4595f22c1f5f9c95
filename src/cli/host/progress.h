// A line on the terminal that tells how a long run is going. It is taken away before
// anything else is written or typed there.
#pragma once

#include "cli/cli.h"
#include "sim/sim.h"

typedef struct Progress Progress;

// NULL if standard error is no terminal. The other functions take that too.
Progress *progress_new(Cli *cli);

// Runs as sim_run does.
Stop run_with_progress(Progress *progress, Sim *sim, uint64_t steps);

// To be called before waiting for standard input, and with what then came.
void progress_await_input(Progress *progress);
void progress_note_input(Progress *progress, Text input);
