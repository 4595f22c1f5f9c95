// What the simulator's tests share: runs with a console in memory, and their comparison.
#pragma once

#include "sim/sim.h"
#include "support.h"

typedef enum {
    INTERPRETED,
    TRANSLATED,         // all of it, at first sight
    TRANSLATED_IF_WARM, // the default
    TRANSLATED_CRAMPED, // into a cache that is soon full
    TRANSLATED_HASTILY, // at first sight, and as drafts where that can be
    TRANSLATED_HASTILY_IF_WARM,
    WAY_COUNT
} Way;

typedef struct {
    Sim *sim;
    const Machine *machine;
    Writer output;
    const char *input; // the rest of it; at a `\3`, the wait is interrupted once
} Run;

// A description in tests/machines.
const Machine *load_test_machine(Workspace *w, const char *name);
const Machine *load_with_more(Workspace *w, const char *name, const char *more);

// A program with `count` cells at address 0 of the machine's code memory.
Program *program_of_cells(Arena *arena, const Machine *machine, const uint64_t *cells,
                          size_t count);

const Program *random_image(Arena *arena, const Machine *machine, size_t count, uint64_t seed);

// `prompts` may be NULL. The caller frees the simulator.
Run *start_run(Workspace *w, const Machine *machine, const Program *program, Way way,
               const char *input, Writer *prompts);

const char *run_state(Workspace *w, const Run *run);
uint64_t run_register(const Run *run, const char *name);

// Runs the program in every way, with the same random registers and step limits, for
// about `steps`. Fails unless all ways agree at each limit. Returns the instructions run.
uint64_t expect_same_in_all_ways(Workspace *w, const Machine *machine, const Program *program,
                                 uint64_t seed, uint64_t steps);
