// A run's hold on the terminal: standard input and output, and Ctrl-C.
#pragma once

#include "cli/host/progress.h"

// `progress` may be NULL.
Console standard_console(Cli *cli, Progress *progress);

// From now on, Ctrl-C ends a wait for input and is noted; a second one ends the process. Each call
// forgets the earlier ones.
void catch_interrupts(void);
bool was_interrupted(void);

// Runs as sim_run does, but Ctrl-C stops the machine and not the process.
Stop run_interruptibly(Sim *sim, uint64_t steps, Progress *progress);
