// The target: a machine as the compiler sees it. Each form that it can use has
// become a rule, which says what the form computes from its operands.
#pragma once

#include "isa/convention.h"
#include "isa/instruction.h"

// Registers are numbered: from 0 those of the convention, then these three, then virtual ones.
typedef int Reg;
enum { REG_NONE = -1, REG_SP = MAX_CONVENTION_REGISTERS, REG_LINK, REG_ZERO, FIRST_VIRTUAL };

// Of those below FIRST_VIRTUAL.
typedef uint64_t RegSet;

static inline RegSet reg_set(Reg reg) {
    return (RegSet)1 << reg;
}

static inline Reg first_of(RegSet set) {
    return set ? __builtin_ctzll(set) : REG_NONE;
}

static inline bool is_virtual(Reg reg) {
    return reg >= FIRST_VIRTUAL;
}

static inline bool is_special(Reg reg) {
    return reg >= REG_SP && reg < FIRST_VIRTUAL;
}

enum { MAX_OPERANDS = 6, MAX_STATUS_REGISTERS = 24, MAX_DEMANDS = 4 };

// A pattern is an expression whose variables are parameters with these indexes,
// after the addresses that semantics have. Status registers are all that have no Reg.
enum {
    INPUT_OPERANDS = PARAMETER_FIELDS,
    INPUT_STATUS = INPUT_OPERANDS + MAX_OPERANDS,
    INPUT_UNKNOWN = INPUT_STATUS + MAX_STATUS_REGISTERS, // something too intricate to follow
    INPUT_RECEIVED,                                      // from the host
    INPUT_MEMORY,                                        // only in an InputSet
    INPUT_COUNT
};

typedef uint64_t InputSet;

static inline InputSet input_set(int input) {
    return (InputSet)1 << input;
}

static const InputSet ANY_OPERAND = ((1 << MAX_OPERANDS) - 1) << INPUT_OPERANDS;
static const InputSet ANY_STATUS = (((InputSet)1 << MAX_STATUS_REGISTERS) - 1) << INPUT_STATUS;

// The registers that a field can name.
typedef struct {
    const Field *field;
    const IrArray *file;
    RegSet members;
    uint16_t codes[FIRST_VIRTUAL];
} RegisterChoice;

// A rule has one for each field of its form, and then one for each register that the form implies.
typedef struct {
    RegSet accepts; // empty: it is a number
    const RegisterChoice *choice;
    Reg pin; // unless REG_NONE, it does not accept every register, and this one is used
    bool is_read, is_written;
    bool is_fixed;       // a suffix or the like: the rule is for just this `code` of it
    bool repeats_result; // it is fixed, but to whatever register takes the result
    uint16_t code;
} Operand;

// For a rule to do its job, the pattern must have this value: the address of a port, say.
typedef struct {
    const IrExpr *pattern;
    uint64_t value;
} Demand;

// The last values that a form gives to status registers; NULL where it keeps them.
typedef struct {
    const IrExpr *values[MAX_STATUS_REGISTERS];
} Status;

typedef struct {
    const Form *form;
    int cost;
    int operand_count;
    Operand operands[MAX_OPERANDS];
    bool writes_early; // before it has read all operands, so they may not share registers

    const IrExpr *value;   // that it computes, stores or hands to the host; as wide as a word
    int bits;              // how many of those count
    int result;            // the operand that takes the value or the return address, or -1
    const IrExpr *written; // the result as the semantics put it, and so as flags refer to it
    uint64_t stride;       // not 0: it also adds this to the operand `stepped`
    int stepped;
    int place; // the status register in which a producer leaves its value
    bool prints_sign;
    const IrExpr *address; // that it stores to
    int devices;           // how many its access to memory could reach
    const IrExpr *guard;   // what must hold of its numbers; or NULL
    Demand demands[MAX_DEMANDS];
    const Status *status; // NULL if it changes none

    const IrExpr *destination; // of a jump; NULL if it skips the next instruction
    int destination_operand;
    bool is_by_register;     // it goes where the compiler's `label_loader` has just pointed it
    const IrExpr *condition; // when it jumps or gives its value; for a skip, when it does not

    // A reader that stores its byte at `address` leaves this in `result` if there is none.
    uint64_t end_mark;
} Rule;

typedef VEC(const Rule *) Rules;

// How far a push moves the stack pointer, and where the newest item then lies.
typedef struct {
    int64_t step;
    uint64_t edge; // from the stack pointer to the stack's outer end
} StackMove;

typedef struct {
    Arena *arena;
    const Machine *machine;
    const Convention *convention;
    int word_bits;
    int register_count;
    RegSet general; // those of the convention

    Reg *reg_of;    // of each of the machine's registers, or REG_NONE
    int *status_of; // likewise, its number among status registers, once it has one
    int status_count, status_bits[MAX_STATUS_REGISTERS];
    const IrExpr *status_inputs[MAX_STATUS_REGISTERS];
    VEC(const RegisterChoice *) choices;

    // Each is sorted by cost. A call goes with the returns, and a push with the pops.
    Rules values, stores, setters, branches, jumps, calls, returns, pushes, pops;
    Rules indirect_jumps, indirect_calls; // to their `value`
    Rules conditionals;                   // keep their result as it is, unless flags say otherwise
    Rules flag_readers;                   // their `value` has a `condition` on flags in it
    Rules steppers;                       // loads and stores with a `stride`
    Rules producers;                      // leave their value where it takes a fetcher to get it
    const Rule *fetchers[MAX_STATUS_REGISTERS];
    Rules halts, printers, byte_writers, byte_readers, number_readers;
    Rules values_for[IR_OP_COUNT]; // of `values`, by a tree's root; IR_VAR is any leaf
    // REG_NONE, unless jumps or branches can only go to a register. Then this is kept free for
    // that.
    Reg label_register;
    StackMove stack;       // without any push or call: down, pointing at the newest item
    uint64_t return_cells; // what a call takes of the stack

    // The last two are 0 without delay slots.
    const Rule *nop; // or NULL
    int slot_length;
    bool repeats_call_slots; // a call returns to its own slot
} Target;

Target *target_analyse(Arena *arena, const Machine *machine);

static inline bool grows_down(const Target *target) {
    return target->stack.step < 0;
}

// Those that values may have.
static inline RegSet free_registers(const Target *target) {
    return target->general & ~(target->label_register < 0 ? 0 : reg_set(target->label_register));
}

// The number of a register that has no Reg; -1 if there are too many to keep track of.
static inline int status_number(Target *target, const IrVar *var) {
    if (target->status_of[var->index] < 0 && target->status_count < MAX_STATUS_REGISTERS) {
        target->status_bits[target->status_count] = var->bits;
        target->status_of[var->index] = target->status_count++;
    }
    return target->status_of[var->index];
}

// How many cells of the convention's memory hold that many bits.
static inline uint64_t cells_for(const Target *target, int bits) {
    int cell_bits = target->convention->memory->cells.bits;
    return (uint64_t)((bits + cell_bits - 1) / cell_bits);
}
