// Records of a run, streamed an instruction at a time. A recorded run is interpreted.
// Start them before the first run; the writers must outlive the simulator, and the
// caller flushes them.
#pragma once

#include "sim/sim.h"

enum { DEFAULT_LOG_STEPS = 100000 };

// A line for each instruction: its address, its cells, its disassembly, and what it changed.
void sim_start_trace(Sim *sim, Writer *out);

// The log in the words of the description (isa/products.h). The whole of it is
// what `output` gets followed by what `steps` gets.
typedef struct {
    Writer *output, *steps;
    const char *name; // of the program's file, without folder and ending
    // After this many instructions, or lines of output, that part says that it stops there.
    // The run goes on at full speed. 0: DEFAULT_LOG_STEPS.
    uint64_t max_steps;
} LogOptions;

void sim_start_log(Sim *sim, const LogOptions *options);

// Writes the closing lines of both parts, after the last run.
void sim_finish_log(Sim *sim);
