// What hardware says that it did, for `run` to check: a trace from a file, or a generated core
// that runs beside the simulator.
#pragma once

#include <sys/types.h>

#include "cli/host/input.h"
#include "cli/job.h"
#include "hdl/cpu/system.h"
#include "sim/check.h"

typedef struct {
    Witness witness;
    Lines lines;
    pid_t process;
    Writer *waves; // which the process writes
} Testimony;

// These give NULL after an error.
Testimony *testimony_of_file(Cli *cli, const char *path);
// Starts the machine's core on the job's program. `settings` are to hold once it has been reset.
Testimony *testimony_of_core(Cli *cli, const Job *job, uint64_t entry,
                             const RegisterValues *settings);

// Gives false if the waves could not be saved.
bool testimony_close(Cli *cli, Testimony *testimony);
