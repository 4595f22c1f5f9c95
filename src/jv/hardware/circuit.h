// Makes a scheduled graph into hardware.
#pragma once

#include "hdl/hdl.h"
#include "jv/hardware/graph.h"

// A core's side of its two streams. Each passes elements, and then a mark for the end of the call.
typedef struct Ports {
    const IrExpr *may_start, *has_input, *input_ended, *input, *has_room;
    const IrExpr *take, *give, *output_ended, *output; // it drives these; it gives if there is room
    const IrExpr *go;                                  // nothing holds up the whole core
} Ports;

// The sequencer of one region. Its stages up to the last that takes input are its front, which
// waits for that input while the passes behind it finish.
typedef struct Stages {
    const IrExpr **valid, **fires; // by stage: it holds a pass; which moves on at this edge
    const IrExpr *go, *front_goes;
    int last_of_front;
    const IrExpr *clock;
    Values starts; // exits that lead here
} Stages;

// One use of a port of a RAM. No two are chosen at once.
typedef struct {
    const IrExpr *is_chosen, *enable, *address, *value;
    Span span;
} Use;

typedef VEC(Use) Uses;

typedef struct Ram {
    const IrArray **banks;
    const IrExpr **outputs; // by bank
    Uses reads, writes;
} Ram;

typedef struct {
    Graph *g;
    Arena *arena;
    HdlModule *top;
    Map modules;                           // by instance
    const IrExpr *fast_clock, *is_on_edge; // the second: this edge of the 2x clock is one of both
    const IrExpr *may_run;                 // the bus is not taking a RAM's port
    const IrExpr *outer_reset; // the port. The module's own comes a clock later, or by the bus
    const IrExpr *late_reset;  // for the variables: a clock later still, since it reaches so many
    Map tables;
} Circuit;

static inline const IrExpr *both_of(const Circuit *c, const IrExpr *a, const IrExpr *b) {
    return ir_binary(c->arena, IR_AND, a, b);
}

static inline const IrExpr *either_of(const Circuit *c, const IrExpr *a, const IrExpr *b) {
    return ir_binary(c->arena, IR_OR, a, b);
}

static inline const IrExpr *opposite_of(const Circuit *c, const IrExpr *a) {
    return ir_unary(c->arena, IR_NOT, a);
}

static inline const IrExpr *equal_to(const Circuit *c, const IrExpr *a, uint64_t number) {
    return ir_binary(c->arena, IR_EQ, a, ir_const(c->arena, a->bits, number));
}

// ---- objects.c

HdlModule *circuit_module(Circuit *c, const Instance *instance);
void circuit_add_lanes(Circuit *c);
const IrExpr *circuit_home(Circuit *c, Home *home);

// Makes `enable`, which lasts a whole clock, fit for something that may be on the 2x clock.
const IrExpr *circuit_slow_enable(const Circuit *c, bool is_fast, const IrExpr *enable);

// The OR of them all, as a tree.
const IrExpr *circuit_any(const Circuit *c, int bits, Values values);

// ---- rams.c

Ram *circuit_ram(Circuit *c, Memory *memory);

// Of the bank that `address` lies in.
const IrExpr *circuit_bank_output(const Circuit *c, const Memory *memory,
                                  const IrExpr *const *outputs, const IrExpr *address);

// A register for each bank, to be given to circuit_read_ram.
const IrExpr **circuit_ram_outputs(Circuit *c, const Memory *memory, const char *ending);
void circuit_read_ram(const Circuit *c, const Memory *memory, const IrExpr *const *outputs,
                      Uses reads);
void circuit_finish_ram(Circuit *c, Memory *memory);

// The value of the use that is chosen.
Use circuit_chosen_use(const Circuit *c, Uses uses);

// ---- datapath.c

// An expression of a region's operations, as the pass in that stage has it.
const IrExpr *circuit_value(Circuit *c, const IrExpr *e, int stage, const Instance *user);

void circuit_execute(Circuit *c, Region *region);

// ---- sequencer.c and bus.c

void circuit_add_core(Circuit *c, Core *core);

// Whether an operation's stage holds a pass in which its guard holds; and that pass moves on.
const IrExpr *circuit_is_due(Circuit *c, const Op *op);
const IrExpr *circuit_enable(Circuit *c, const Op *op);

// The signals of AXI4-Lite, in the clock of a handshake.
typedef struct {
    const IrExpr *is_writing, *write_word, *data, *is_reading, *read_word;
} Bus;

// Puts the variables on the bus, and gives the word that is read.
const IrExpr *circuit_add_variables(Circuit *c, const Bus *bus);
