// A run's hold on the terminal: standard input and output, and Ctrl-C.
#pragma once

#include "cli/progress.h"

// `progress` may be NULL.
Console standard_console(Cli *cli, Progress *progress);

// Runs as sim_run does, but Ctrl-C stops the machine and not the process.
Stop run_interruptibly(Sim *sim, uint64_t steps, Progress *progress);
