// What the public library keeps for a model.
#pragma once

#include "corewright/corewright.h"
#include "sim/sim.h"

// A description or a program, with all that was read for it.
typedef struct {
    Arena *arena;
    CwModel *model;
    Sources sources;
    Diags diags;
} Stage;

// Each of the three parts has an arena within that of the one before, and goes with it.
struct CwModel {
    Arena *arena;
    Writer error, output, disassembly;
    CwConsole console;

    // The machine
    Stage *described; // NULL: there is none
    const char *target;
    const char *attachments; // the lines that are added to its description
    VEC(CwDevice) devices;
    const Machine *machine;
    Strings register_names;
    Map registers; // by the names that they have been asked for with

    // The program
    Stage *built;
    const Program *program;
    const char *text; // while `cw_assemble` is at work

    // Its run
    Arena *run_arena;
    Sim *sim;
    uint64_t pending_write; // a device's question, until its value comes
};

// These set the model's error, and give false. The second takes the messages away.
bool model_refuse(CwModel *model, const char *format, ...) PRINTF_LIKE(2, 3);
bool model_take_messages(CwModel *model, Diags *diags);

bool model_has_program(CwModel *model);

// outside.c. The simulator's way to the user's console and devices.
Console model_console(CwModel *model);

// The line of a description that attaches the next device. NULL after a refusal.
const char *model_attachment(CwModel *model, Arena *arena, const char *memory, uint64_t address,
                             uint64_t count);
