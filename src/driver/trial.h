// A trial: builds and runs a test program, and holds it to its expectations.
#pragma once

#include "driver/build.h"
#include "driver/expectations.h"
#include "sim/sim.h"

enum { DEFAULT_TEST_STEPS = 100 * 1000 * 1000 };

typedef struct {
    const Machine *machine;
    const Source *source; // the program, which has been read for its comments
    Expectations *expected;
    BuildRequest request; // without inputs
    ProgramBuilder *build;
    Engine engine;
    uint64_t step_limit; // unless the test gives its own
} Trial;

// Reports each expectation that is not met as an error. Returns whether all were.
bool trial_run(Arena *arena, Diags *diags, const Trial *trial);
