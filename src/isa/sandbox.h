// A sandbox runs single instructions on a made-up state and notes what they touch, for those who
// want to see what an instruction does. It has no devices, events or time.
#pragma once

#include "isa/instruction.h"

enum { MAX_TOUCHES = 24 };

typedef struct {
    const IrArray *memory;
    uint64_t address, value;
} Touch;

typedef VEC(Touch) Touches;

// Of the watched memory, in the order in which they happened.
typedef struct {
    Touch cells[MAX_TOUCHES];
    int count;
} TouchLog;

typedef enum { SANDBOX_RAN, SANDBOX_HALTED, SANDBOX_FAILED } SandboxEnd;

typedef struct Sandbox Sandbox;
struct Sandbox {
    Arena *arena;
    const Machine *machine;
    const IrArray *watched;
    uint64_t *registers;
    Touches written; // the last counts; cells that are not here hold 0 or, if watched:
    uint64_t (*untouched)(const Sandbox *sandbox, uint64_t address);
    void *context;
    uint64_t input; // what any request for input gives

    // What the last run did.
    bool *was_read; // by register
    TouchLog reads, writes;
    const IrStmt *request; // to the host, or a halt; NULL if there was none
    uint64_t requested;    // the value that went with it
    VEC(uint64_t) locals;
};

// With the registers as at reset.
Sandbox sandbox_new(Arena *arena, const Machine *machine, const Memory *watched);

// Fails at a fault, a second request, too many touches, or a long loop.
SandboxEnd sandbox_run(Sandbox *sandbox, const IrFunction *function, const uint64_t *arguments);

// `after_next` is where a skip goes.
SandboxEnd sandbox_execute(Sandbox *sandbox, const Instruction *instruction, Position at,
                           uint64_t after_next);
