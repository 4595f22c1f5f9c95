// What a machine with few registers can do: each useful instruction as a job on operands.
// It is found by experiment, so it does not matter how a description words its semantics.
#pragma once

#include "codegen/codegen.h"
#include "isa/convention.h"
#include "isa/instruction.h"

enum { MAX_FLAGS = 8, NONE = -1, ANY_DEPTH = INT32_MAX };

typedef enum {
    JOB_COPY,
    JOB_ADD, // these five can take a carry in, and give one out; that of JOB_SUB is a borrow
    JOB_SUB,
    JOB_SHL,
    JOB_SHR,
    JOB_SAR,
    JOB_AND,
    JOB_OR,
    JOB_XOR,
    JOB_SWAP, // the halves of a word

    JOB_GET,
    JOB_INPUT,
    JOB_PUT,
    JOB_PRINT,
    JOB_HALT,
    JOB_SET_FLAG,
    JOB_PUSH,
    JOB_POP,
    JOB_JUMP, // to the address of its memory operand

    // No action has these.
    JOB_CALL,
    JOB_RETURN,
    JOB_COUNT
} Job;

static inline bool job_commutes(Job job) {
    return job == JOB_ADD || (job >= JOB_AND && job <= JOB_XOR);
}

static inline bool job_shifts(Job job) {
    return job >= JOB_SHL && job <= JOB_SAR;
}

// What a flag tells after an action.
typedef enum { FLAG_KEPT, FLAG_UNKNOWN, FLAG_SET, FLAG_ZERO, FLAG_SIGN, FLAG_CARRY } Meaning;

typedef struct {
    uint8_t meaning; // a Meaning
    bool is_inverted;
} FlagUse;

// An address is the sum of a base and an index register, if there is one.
typedef enum {
    BASE_FIELD,    // the number in the instruction, or 0
    BASE_INDIRECT, // the pointer that lies at that number
    BASE_WIDE,     // a register of two words, plus that number
    BASE_PAIR,     // two registers, plus that number
    BASE_THUNK,    // whatever has been patched into the action's routine
} Base;

typedef struct {
    Base base;
    int low, high, index; // registers, or NONE
    int bits;             // that are read or written there
} Mode;

typedef enum { SPOT_NONE, SPOT_REGISTER, SPOT_FIELD, SPOT_CONSTANT, SPOT_MEMORY } SpotKind;

// Where an action finds an operand, or leaves its result.
typedef struct {
    SpotKind kind;
    uint64_t value; // the number of the register, or the constant
} Spot;

// A form with all its operands chosen, but for one number at most.
typedef struct {
    Instruction instruction;
    int field; // that takes the number, or NONE
    int cost;
} Variant;

typedef struct {
    Variant variant;
    uint64_t thunk; // with BASE_THUNK: the instruction lies there, and is called
    Job job;
    Spot result, x, y;
    Mode mode; // of those that are in memory
    int carry; // the flag that it takes in, or NONE
    bool inverts_carry;
    FlagUse flags[MAX_FLAGS];
    bool has_port; // the number is fixed, and in `instruction`
    uint64_t port; // of a request that has a `mode`: the address for its registers
} Action;

typedef VEC(const Action *) Actions;

typedef struct {
    Variant variant;
    Anchor anchor; // that the semantics add to the number
    bool skips;    // the next instruction, instead of going to a label
    // For a branch: it is taken if a flag is set, or if a register has that meaning.
    int flag, reg;
    FlagUse condition;
    bool is_by_register; // it takes no label, but goes where the repertoire's `label_loaders` point
} Transfer;

typedef VEC(Transfer) Transfers;

typedef struct {
    Arena *arena;
    const Machine *machine;
    const Convention *convention;
    SsaGoal goal;
    int word_bits, word_cells, pointer_words;
    bool is_pointer_big_endian; // its high word lies first
    uint64_t virtual_words;     // that the thunks leave

    int register_count, flag_count;
    int register_bits[MAX_ACCUMULATORS];
    Actions actions[JOB_COUNT];      // each by cost
    Actions loads[MAX_ACCUMULATORS]; // the copies to each register, and its steps by a constant
    int least_fetch, least_store;    // what a word at a fixed address costs; 0 if there is no way
    Transfers branches, jumps, calls;
    const Action *label_loaders[2]; // for each word of a pointer; NULL if none of those needs them
    // These have no form if the machine lacks them. The first pushes its number for the second.
    Variant push_address, return_from_call;
    Variant stack_setter; // likewise; it has the convention's start of the stack for its operand
    bool interrupt_restores_flags; // by the convention's way back
    int call_depth; // calls that can be under way at once: 0, 1 with a link register, or ANY_DEPTH
    uint64_t call_step; // what a call adds to the stack pointer
} Repertoire;

// For its address; then only code may need the high word of a pointer.
static inline bool data_takes_one_word(const Repertoire *r) {
    return r->pointer_words == 1 || r->convention->memory->address_bits <= r->word_bits;
}

// Whether both a load and a store take their address in the instruction.
static inline bool has_fixed_addresses(const Repertoire *r) {
    return r->least_fetch && r->least_store;
}

// Whether registers of one word hold all of an address of data.
static inline bool is_by_registers(const Repertoire *r, const Mode *mode) {
    return mode->base == BASE_PAIR ||
           (mode->base == BASE_FIELD && mode->index != NONE && data_takes_one_word(r));
}

static inline int label_register(const Repertoire *r, int word) {
    return (int)r->label_loaders[word]->result.value;
}

// Of a convention that has virtual registers.
int pointer_words_of(const Machine *machine);

Repertoire *repertoire_of(Arena *arena, const Machine *machine, SsaGoal goal, const Snippet *start);

// One whose operand is an address and can be any, or NULL. A jump may stand in for the call.
const Variant *jump_to_any_address(const Repertoire *r);
const Variant *call_to_any_address(const Repertoire *r);

// These keep their lists in the order of cost.
void repertoire_add(Repertoire *r, Action action);
void keep_transfer(Arena *arena, Transfers *list, Transfer transfer);

// What a job gives for words of `bits`. `*carry` goes in and comes out.
uint64_t job_apply(Job job, int bits, uint64_t x, uint64_t y, bool *carry);
