// Runs a runtime on a simulated host, one instruction of bytecode at a time.
#pragma once

#include "sim/sim.h"
#include "vm/abi.h"

typedef struct {
    const Abi *abi;
    Sim *sim; // for the caller to free
    const Register *x, *y, *s;
} Stepper;

// False if it reported an error. The host has no input, and its output is dropped.
bool stepper_open(Arena *arena, Diags *diags, const Abi *abi, const Program *program,
                  Stepper *stepper);

// Runs until the next opcode is about to be fetched. False if the host stops or takes too long.
bool stepper_run_to_dispatch(const Stepper *stepper);

// Of that opcode.
uint32_t stepper_bytecode_address(const Stepper *stepper);
