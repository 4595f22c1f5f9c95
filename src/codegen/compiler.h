// The state of one compilation, and its stages in the order in which they run.
#pragma once

#include "codegen/routine.h"
#include "ir/module.h"
#include "ir/ssa.h"
#include "isa/code.h"

typedef struct Comparisons Comparisons;

// How values of some width lie in memory.
typedef struct {
    int bits; // of the narrowest access that holds them; 0 if there is none
    bool can_zero_extend, can_sign_extend;
} Access;

typedef struct {
    uint64_t value;
    int cost; // 0: the entry is empty
} ConstantCost;

typedef struct {
    Arena *arena;
    Diags *diags;
    const IrModule *module;
    Target *target;
    const IrExpr *zero; // as a tree
    Step move;          // between any two registers of the convention

    uint64_t *global_addresses, *array_addresses, data_end;
    Access accesses[IR_MAX_BITS + 1]; // by width, each filled on first need
    ConstantCost constant_costs[64];
    Comparisons *comparisons;

    VEC(Routine *) routines;
    Map routine_of;
    const IrFunction *multiplier, *printers[IR_MAX_BITS + 1];
    Map lacks;
} Compiler;

// Reports, once, that the machine has no instruction that does `what`.
void report_lack(Compiler *c, Span needed_at, const char *what);

// Reports it as a lack if not.
bool fits_word(Compiler *c, int bits, Span needed_at);

// The routine for a function, which is compiled if it is asked for.
Routine *routine_for(Compiler *c, const IrFunction *function);

// How many arguments go in registers.
static inline int argument_registers(const Compiler *c) {
    return c->target->register_count / 2;
}

// data.c
Access access_for(Compiler *c, int bits, Span needed_at);
void place_data(Compiler *c);

// helpers.c: functions for what no instruction does.
const IrFunction *multiply_helper(Compiler *c, Span span);
const IrFunction *print_helper(Compiler *c, int bits, Span span);

// lower.c: fills the routine's blocks.
void lower_function(Compiler *c, Routine *routine, const SsaFunction *function);

// allocate.c: leaves only rules, branches, copies and calls, on real registers.
void allocate_registers(Compiler *c, Routine *routine);

// layout.c: fills the routine's `code`.
void lay_out(Compiler *c, Routine *routine);

// emit.c
const Code *emit_code(Compiler *c, Arena *arena);
