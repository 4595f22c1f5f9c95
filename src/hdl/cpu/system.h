// The files for a CPU: its core, a top level for a board, a test bench, and a Makefile.
#pragma once

#include "hdl/cpu/core.h"
#include "hdl/hdl.h"
#include "object/program.h"

typedef struct {
    bool multiplies_in_parallel;
    uint64_t depth;             // of each memory on the board, in cells; 0: as the program needs
    VEC(const Register *) pins; // that the top level brings out
} CoreOptions;

// A value for a register, once the reset is over.
typedef struct {
    const Register *reg;
    uint64_t value;
} RegisterValue;

typedef VEC(RegisterValue) RegisterValues;

typedef struct {
    Arena *arena;
    Diags *diags;
    const Core *core;
    const CoreOptions *options;
    const HdlModule *module;
    const char *(*text_of)(const char *name); // of a file in hdl/cpu/text/
    GeneratedFiles files;
    bool has_cut_memory; // on the board, one is smaller than described
} System;

HdlModule *core_module(Arena *arena, const Core *core, const CoreOptions *options);

// Each adds files. The first must come first.
void system_add_core(System *system);
void system_add_bench(System *system);
// Reports a program that does not fit, given the addresses that it uses in each memory. Both may be
// NULL.
void system_add_board(System *system, const Program *program, const Cells *addresses);

// What the test bench loads.
void write_bench_image(Writer *out, const Machine *machine, const Program *program, uint64_t entry,
                       const RegisterValues *settings);
uint64_t program_entry(const Machine *machine, const Program *program);

// ---- For the files of this folder

enum { BUS_OUTPUTS = 5 };
extern const char *const bus_outputs[BUS_OUTPUTS];

static inline bool is_used(const Bus *bus) {
    return bus->is_read || bus->is_written;
}

// Read data of more than 64 bits comes through several ports.
static inline int cells_in_data_port(const Bus *bus) {
    return IR_MAX_BITS / bus->memory->cells.bits;
}

const char *data_port_name(Arena *arena, const Bus *bus, int first_cell);

void add_file(System *system, const char *ending, Writer *text);
// Declares a signal for each port of the core, and connects them.
void write_core_instance(const System *system, Writer *out);
void write_memory_instance(const System *system, Writer *out, const Bus *bus, const char *type,
                           const char *parameters);
