// A trial: builds and runs a test program, and holds it to its expectations.
#pragma once

#include "driver/build.h"
#include "driver/expectations.h"
#include "sim/sim.h"

enum { DEFAULT_TEST_STEPS = 100 * 1000 * 1000 };

typedef struct Trial Trial;

// Stands in for `build_program`. It may take some of the settings for itself, and may give a
// program for another machine that has the same memories.
typedef const Build *TrialBuilder(Arena *arena, Diags *diags, const Trial *trial,
                                  const BuildRequest *request);

struct Trial {
    const Machine *machine;
    const Source *source; // the program, which has been read for its comments
    Expectations *expected;
    BuildRequest request; // without inputs
    Engine engine;
    uint64_t step_limit; // unless the test gives its own
    TrialBuilder *build;
    const void *context;
};

// Reports each expectation that is not met as an error. Returns whether all were.
bool trial_run(Arena *arena, Diags *diags, const Trial *trial);
