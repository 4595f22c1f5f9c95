// Synchronous hardware whose logic is IrExpr, and the SystemVerilog for it.
//
// Build at any convenient widths and share expressions freely. The writer merges equal logic, drops
// what no output needs, keeps only the bits that ranges and uses call for, and makes names legal
// and distinct. Only a chain of many thousand operations needs wires along it, since an expression
// is followed by recursion. What it writes is accepted by Icarus, Verilator and Yosys alike.
#pragma once

#include "ir/ir.h"

typedef struct HdlModule HdlModule;

typedef enum {
    HDL_INPUT,
    HDL_WIRE,
    HDL_REGISTER,
    HDL_PIN, // an instance drives it
    HDL_MEMORY,
} HdlKind;

// At a rising edge with `enable`. Of several, the last counts.
typedef struct {
    const IrExpr *enable, *value;
    const IrExpr *address; // in a memory
    Span span;
} HdlUpdate;

// Every IR_VAR in a design is one of these, and every IR_LOAD reads one or any IR_TABLE. A port or
// a pin may have more than 64 bits, if it is only handed whole to instances.
typedef struct {
    IrVar var; // its span becomes a comment
    IrArray array;
    HdlKind kind;
    HdlModule *module;
    const char *port_name; // in other parts; NULL for its own name
    bool is_output;
    bool is_opaque;  // nothing is concluded from its value, so parts that read it stay general
    bool is_control; // it is written in the section `Sequencer`

    const IrExpr *value;        // of a wire
    const IrExpr *clock;        // at first the module's
    const IrExpr *reset, *zero; // if not NULL: while the first holds, a register takes the second
    VEC(HdlUpdate) updates;
    const uint64_t *contents; // of a memory at power-up; may be NULL
    bool is_read_apart;       // of a memory: no read that matters meets a write of the same element
} HdlSignal;

typedef struct {
    const char *port;
    const IrExpr *value;
    bool is_output;
} HdlConnection;

// Of a module that is written separately, or by hand.
typedef struct {
    HdlModule *module;
    const char *type; // with its parameters, if any: `fifo #(.DEPTH(4))`
    const char *name;
    VEC(HdlConnection) connections;
} HdlInstance;

typedef struct {
    const IrExpr *value;
    bool is_signed;
    int fraction; // if it has such bits, it is printed as a real
} HdlArgument;

// A `$write`, which synthesis leaves out.
typedef struct {
    const IrExpr *clock, *enable;
    const char *format; // as it stands between the quotes
    VEC(HdlArgument) arguments;
} HdlPrint;

struct HdlModule {
    Arena *arena;
    const char *name, *comment;
    const IrExpr *clock, *reset; // for the registers that are added from now on
    Strings declarations;        // lines to start with, such as localparams and typedefs
    Strings declared_names;      // by those lines
    VEC(HdlSignal *) signals;
    VEC(HdlInstance *) instances;
    VEC(HdlPrint) prints;

    HdlModule *parent; // of a part
    const char *instance_name;
    const char *loop_name; // of a lane
    VEC(HdlModule *) parts;
};

static inline HdlSignal *hdl_signal_of(const IrExpr *e) {
    return (HdlSignal *)e->var;
}

static inline HdlSignal *hdl_memory_of(const IrArray *array) {
    return (HdlSignal *)((const char *)array - offsetof(HdlSignal, array));
}

// It has the inputs `clk` and `rst`.
HdlModule *hdl_module(Arena *arena, const char *name);

// A module with one instance, in `parent`. All parts of a module may read each other's signals, but
// not memories, and get the ports that this takes. Parts that come out alike are written once.
HdlModule *hdl_part(HdlModule *parent, const char *name, const char *instance_name);

// A part that holds only registers. Neighbours that have one `loop_name`, and come out alike, are
// instantiated by one generate loop.
HdlModule *hdl_lane(HdlModule *parent, const char *name, const char *loop_name, int index);

// Each gives the IR_VAR that reads the new signal. The value of a wire or an output may be NULL
// until hdl_drive.
const IrExpr *hdl_input(HdlModule *m, const char *name, int bits);
const IrExpr *hdl_wire(HdlModule *m, const char *name, int bits, const IrExpr *value);
const IrExpr *hdl_output(HdlModule *m, const char *name, int bits, const IrExpr *value);
const IrExpr *hdl_register(HdlModule *m, const char *name, int bits);
const IrExpr *hdl_reset_register(HdlModule *m, const char *name, int bits, uint64_t at_reset);

void hdl_drive(const IrExpr *wire, const IrExpr *value);

// A NULL `enable` always holds.
void hdl_update(const IrExpr *reg, const IrExpr *enable, const IrExpr *value, Span span);

// Read it with ir_load, an element at a time. It can become block RAM if each load is the whole
// value of a register's only update; that gives the old element if it is written at the same edge.
const IrArray *hdl_memory(HdlModule *m, const char *name, int bits, uint64_t count);
void hdl_store(const IrArray *memory, const IrExpr *enable, const IrExpr *address,
               const IrExpr *value, Span span);

HdlInstance *hdl_instance(HdlModule *m, const char *type, const char *name);
void hdl_connect(HdlInstance *instance, const char *port, const IrExpr *value);

// What an output of the instance drives: a new signal, or an output of the module.
const IrExpr *hdl_pin(HdlInstance *instance, const char *port, int bits);
const IrExpr *hdl_pin_out(HdlInstance *instance, const char *port, const char *name, int bits);

// Writes a module after its parts. `sources` may be NULL.
void hdl_write(Writer *out, const HdlModule *m, const Sources *sources);

// `name` as an identifier that is no keyword.
const char *hdl_legal_name(Arena *arena, const char *name);

// ---- Division. In an expression it takes no clock, and much logic unless the divisor is constant.

// Long division of magnitudes. `quotient` starts as the dividend, whose bits leave it at the top.
typedef struct {
    const IrExpr *rest, *quotient, *divisor; // the first and the last have one width
} HdlDivision;

const IrExpr *hdl_magnitude(Arena *arena, const IrExpr *value, bool is_signed);

// Finds one more bit.
HdlDivision hdl_division_step(Arena *arena, HdlDivision division);

// The value of `a op b`, for IR_UDIV to IR_SREM, from the finished division of their magnitudes.
const IrExpr *hdl_division_result(Arena *arena, IrOp op, const IrExpr *a, const IrExpr *b,
                                  HdlDivision division);

typedef struct {
    const IrExpr *is_busy, *quotient, *remainder;
} HdlDivider;

// A unit that takes its operands at an edge with `start`, is then busy for a clock a bit, and holds
// its results until it is started again. They are those of ir/op.h.
HdlDivider hdl_divider(HdlModule *m, const IrExpr *start, const IrExpr *is_signed, const IrExpr *a,
                       const IrExpr *b);
