// Runs a runtime on a simulated host, one instruction of bytecode at a time.
#pragma once

#include "sim/sim.h"
#include "vm/abi.h"

typedef struct {
    const Abi *abi;
    Sim *sim; // for the caller to free
    const Register *x, *y, *s;
    bool *touched; // if not NULL: set for each address that is used as data
} Stepper;

// False if it reported an error. The host has no input, and its output is dropped.
bool stepper_open(Arena *arena, Diags *diags, const Abi *abi, const Program *program, Engine engine,
                  Stepper *stepper);

// Runs until the next opcode is about to be fetched. False if the host stops or has used `*steps`.
bool stepper_run_to_dispatch(const Stepper *stepper, uint64_t *steps);

// Of that opcode.
uint32_t stepper_bytecode_address(const Stepper *stepper);
