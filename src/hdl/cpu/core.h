// A CPU as hardware: a state machine that spends one clock in each state, and the units and
// ports that its states share. docs/hardware.md has the design and the ports' timing.
#pragma once

#include "isa/machine.h"

typedef enum {
    SIGNAL_INPUT,     // a port, or the output of a unit
    SIGNAL_RESULT,    // a register that a unit sets
    SIGNAL_REGISTER,  // keeps its value
    SIGNAL_PULSE,     // a register that is 0 after any clock that does not set it
    SIGNAL_PAYLOAD,   // a register whose value matters only after a clock that sets it
    SIGNAL_STROBE,    // a wire that is 0 unless it is set
    SIGNAL_CONTROL,   // a wire whose value matters only while it is set
    SIGNAL_TEMPORARY, // a register for a value on its way through an instruction
    SIGNAL_OPERAND,   // likewise, but only the decoder sets it
    SIGNAL_NOTE,      // no hardware: what the scheduler knows
} SignalKind;

typedef enum { PORT_NONE, PORT_IN, PORT_OUT } Direction;

// All variables in a core's expressions are these.
typedef struct {
    IrVar var;
    SignalKind kind;
    Direction direction;
    const char *doc;
    const IrExpr *value; // itself, as an expression
} Signal;

static inline const Signal *signal_of(const IrVar *var) {
    return (const Signal *)var;
}

static inline bool is_wire(const Signal *signal) {
    return signal->kind == SIGNAL_STROBE || signal->kind == SIGNAL_CONTROL;
}

typedef struct {
    const Signal *signal;
    const IrExpr *value;
} Transfer;

typedef VEC(Transfer) Transfers;
typedef struct CoreState CoreState;

// One way through a clock. The guards of a state exclude each other, and one of them holds.
typedef struct {
    const IrExpr *guard;
    Transfers transfers; // all at once
    CoreState *target;
    // If not NULL: less logic than the guard, and enough to tell it from the others.
    const IrExpr *hint;
} Exit;

struct CoreState {
    const char *name;
    Span span;
    Transfers transfers; // whichever exit is taken
    VEC(Exit) exits;
    int index;
};

enum { READ_PORTS = 2 };

// Registers in an array, with block-RAM timing: a read gives its value in the next clock.
typedef struct {
    const char *name;
    const IrArray *array;
    struct {
        const Signal *read, *index, *value, *holds;
    } ports[READ_PORTS];
    const Signal *write, *index, *value;
} RegisterFile;

// The way to one memory. The first of an access's cells is in the lowest bits of its data.
typedef struct {
    const char *name;
    const Memory *memory;
    int lanes, read_lanes; // cells in the widest access, without fetches and with them
    bool is_read, is_written;
    const Signal *read, *write, *address, *count, *write_data, *read_data;
} Bus;

// Reads the next instruction while this one runs.
typedef struct {
    const Bus *bus; // NULL: there is no prefetcher, and the states fetch cell by cell
    const Signal *window[MAX_FORM_CELLS];
    const IrExpr *length, *available; // the latter counts the cells that could be read
    const Signal *address;            // of the cells that are arriving
    const Signal *is_ready, *take, *jump;
    const Signal *arriving[MAX_FORM_CELLS];
    Transfers measures; // those two, from the arriving cells
    int index_bits;     // of the program counter, that reach the memory
} Prefetcher;

typedef struct {
    int bits; // 0: no state uses it
    const Signal *start, *a, *b, *mode, *is_signed, *is_busy, *result, *remainder;
} CoreUnit;

typedef struct {
    const Signal *start, *request, *service, *value, *is_done, *answer;
} HostPort;

typedef struct {
    const Machine *machine;
    const char *name;
    VEC(Signal *) signals;
    VEC(CoreState *) states;  // reset leads to the first
    const Signal **registers; // for each of the machine's; NULL if it is in a file, or left out
    VEC(RegisterFile *) files;
    VEC(Bus *) buses;
    Prefetcher prefetcher;
    CoreUnit adder, shifter, multiplier, divider;
    HostPort host;
    uint32_t services; // a bit for each IrService that it asks for
    const Signal *entry, *image_start, *image_end, *pause;
    const Signal *here, *retired, *stopped, *stop_code, *status;
    Map labels;    // names for some expressions, to make the text readable
    Strings stops; // by stop code: "halt", and then the faults
} Core;

// Returns NULL if it reported semantics that cannot be hardware.
const Core *core_build(Arena *arena, Diags *diags, const Machine *machine);

// The file that holds a register, and its place there; or NULL.
const RegisterFile *core_file_of(const Core *core, const IrVar *var, uint64_t *index);
