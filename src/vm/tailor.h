// Fits a runtime to one program: drops the handlers that it does not use, and gives the opcodes
// that are then free to translations of its bytecode. Each takes the place of a first byte, and all
// other bytes and addresses stay as they are.
#pragma once

#include "vm/runtime.h"
#include "vm/translate/flow.h"
#include "vm/trial_run.h"

typedef struct {
    uint32_t address;
    uint8_t opcode;
} Patch;

typedef struct {
    Arena *arena;
    Diags *diags;
    const Program *program;
    const TrialRun *trial;
    Flow *flow;
    RuntimePlan plan;
    VEC(Patch) patches;
} Tailor;

void drop_unused_handlers(Tailor *tailor);

// Adds an instruction for each of the straight runs in which the trial spent the most.
void add_combined_instructions(Tailor *tailor);

// About how many bytes a translation of the sites that are chosen takes.
uint32_t native_size(const Tailor *tailor);

// Translates those sites.
void add_native_code(Tailor *tailor);

// What the program may not do to each byte, now that it has that runtime. See guard.h.
const uint64_t *tailor_bans(const Tailor *tailor, const Runtime *runtime);
