// Routines: structured IR laid flat, as operations on slots. The interpreter runs
// them and the translator reads them, so translated code can hand an instruction
// over to the interpreter between any two operations.
#pragma once

#include "sim/state.h"

// A code below these is an IrOp: to = a op b, or for IR_SELECT, to = a ? b : c.
typedef enum {
    OP_MOVE = IR_OP_COUNT, // to = a
    OP_MOVE_IF,            // if a: to = b
    OP_LOAD_CELL,          // to = storage[a]
    OP_LOAD_CELLS,
    OP_STORE_CELL, // storage[a] = b
    OP_STORE_CELLS,
    OP_READ_TABLE, // to = array[a]
    OP_READ_FILE,
    OP_WRITE_FILE, // array[a] = b
    OP_JUMP,
    OP_JUMP_UNLESS,     // a
    OP_JUMP_UNLESS_DUE, // over the alarms, if the clock b is short of the deadline a
    OP_HOST,            // to = service(a)
    OP_HALT,            // with status a
    OP_FAULT,           // with detail a
    OP_END,             // with result a
    // Only in a stretch.
    OP_LEAVE,
    OP_LEAVE_IF, // a
    OP_LEAVE_UNLESS,
    OP_LEAVE_IF_DUE, // if the clock b, and `cycles_ahead` more, reach the deadline a
    OP_CODE_COUNT
} OpCode;

typedef struct {
    uint8_t code;
    uint8_t bits;
    uint16_t handler; // see handlers.h
    Slot to, a, b;    // NO_SLOT where there is none
    union {
        struct {
            Slot c;
            uint8_t operand_bits;
        };
        struct {
            int32_t distance; // of a jump, in operations
            bool is_rare;     // that it does not jump
            int8_t bias;      // above 0 if it has mostly jumped of late
        };
        uint64_t cycles_ahead;
        Storage *storage;
        const IrArray *array;
        IrService service;
        const IrFault *fault;
    };
} Op;

static inline bool op_loads(const Op *op) {
    return op->code == OP_LOAD_CELL || op->code == OP_LOAD_CELLS;
}

static inline bool op_stores(const Op *op) {
    return op->code == OP_STORE_CELL || op->code == OP_STORE_CELLS;
}

static inline bool op_reads(const Op *op, Slot slot) {
    return op->a == slot || op->b == slot || (op->code == IR_SELECT && op->c == slot) ||
           (op->code == OP_MOVE_IF && op->to == slot);
}

// Whether two operations without effects give the same from the same slots.
static inline bool ops_are_alike(const Op *a, const Op *b) {
    return a->code == b->code && a->a == b->a && a->b == b->b && a->bits == b->bits &&
           a->operand_bits == b->operand_bits;
}

typedef struct {
    uint64_t cycles; // that a step takes, besides those that it adds itself
    int op_count;
    int temporary_count : 31;
    bool has_loop : 1;
    Op ops[]; // the last is OP_END
} Routine;

static inline size_t routine_bytes(const Routine *routine) {
    return sizeof *routine + (size_t)routine->op_count * sizeof(Op);
}

typedef struct {
    int label;
    size_t op;
} PendingJump;

// Start with the first three members set.
typedef struct {
    Arena *scratch;
    State *state;
    Slot pc;
    uint64_t cycles;
    bool keeps_branches; // no `if` becomes a conditional move
    bool is_dry;         // memory and the console are left alone; input is a fault

    VEC(Op) ops;
    VEC(PendingJump) jumps;
    Slot first_parameter, first_local;
    int temporary_count;
    size_t loops_end; // no jump crosses this place, and none after it goes back
    bool has_loop, drops_result;
} RoutineBuilder;

// Appends the body of `function`, specialised. An argument that is not a constant
// is worked out first. A NULL one is left for the caller to put in the parameter's
// slot, the parameters being the first temporaries. A `return` ends the routine,
// except one with a value if `drops_result` is set.
void routine_add(RoutineBuilder *builder, const IrFunction *function,
                 const IrExpr *const *arguments, bool drops_result);
void routine_add_alarms(RoutineBuilder *builder, const Machine *machine);
void routine_add_fault(RoutineBuilder *builder, const IrFault *fault, const IrExpr *detail);
Routine *routine_finish(RoutineBuilder *builder, Arena *arena);
