// A run that can be repeated from any step: snapshots now and then, and all that came from outside.
#pragma once

#include "sim/probe.h"

typedef struct {
    Snapshot *snapshot;
    uint64_t step;
    bool is_edit; // running does not lead here
    uint64_t bytes_read, polls, bytes_written;
} Checkpoint;

typedef struct {
    uint64_t end; // the number of polls up to the last of this run
    bool is_ready;
} PollRun;

typedef struct {
    Arena *arena;
    Sim *sim;
    size_t most_bytes;
    VEC(Checkpoint) checkpoints; // by their steps
    uint64_t last_step;          // that was ever reached
    uint64_t interval;

    // console.c
    Console outside;
    Writer output, prompts;
    VEC(int16_t) input;
    VEC(PollRun) poll_runs;
    uint64_t bytes_read, polls, bytes_written, bytes_shown;
    bool has_open_line; // of what was shown
} History;

// console.c. The console for the simulator, which is to be set in `h` next.
Console history_console(History *h, Console outside);

// Forgets the input and output that were to come, except for bytes that the program can still read.
void history_cut_console(History *h);

// Makes the present state, whatever it is, the end of history.
void history_note_edit(History *h);

// Runs towards a step, but may return earlier for no reason that shows.
Stop history_run(History *h, uint64_t until);

// Goes to a step between the first and the last, past all traps.
void history_go_to(History *h, uint64_t step);

uint64_t history_first_step(const History *h);

// The step of the latest checkpoint before that one, which is above 0.
uint64_t history_checkpoint_before(const History *h, uint64_t step);

size_t history_bytes(const History *h);
