// A routine: one function as the machine's instructions, on its way from virtual
// registers to real ones. A register may be written more than once.
#pragma once

#include "codegen/target/target.h"
#include "ir/ssa.h"
#include "isa/address_part.h"

typedef struct Block Block;
typedef struct Routine Routine;

typedef struct {
    Routine *callee;
    SsaSymbol *symbol;
    int stack_arguments;
    uint64_t weight;
    VEC(Reg) saved; // on the stack while it runs
} Call;

// The addresses of blocks, a word for each, among the constant data.
typedef struct {
    VEC(int) entries; // numbers among the successors of the block that jumps by it
    int label;        // once it is emitted
} JumpTable;

// Makes an operand of a step a part of an address. The operand's number is added to the address
// first, and the part is what is written for the field.
typedef struct Reference Reference;
struct Reference {
    int operand;
    SsaSymbol *symbol; // or else:
    JumpTable *table;
    AddressPart part;
    const Reference *next; // for another operand
};

typedef enum {
    STEP_RULE,
    STEP_BRANCH, // ends a block; the first successor is where the rule jumps
    STEP_COPY,   // operand 0 = operand 1
    STEP_CALL,
    STEP_DISPATCH,
    STEP_TAIL_CALL,

    // These wait for the frame to be known, and then become other steps.
    STEP_PARAMETER,  // operand 0 = the one on the stack whose number is operand 1
    STEP_OPEN_CALL,  // saves registers
    STEP_ARGUMENT,   // for the stack: operand 0, a constant unless it is read, as number operand 1
    STEP_CLOSE_CALL, // takes off the arguments and restores the registers
    STEP_RETURN,

    // These come when blocks are laid out.
    STEP_LABEL,
    STEP_JUMP,
} StepKind;

typedef struct {
    StepKind kind;
    uint8_t reads, writes; // a bit for each operand that is a register so used
    uint8_t leading_reads; // it also reads this many of the first registers: arguments or a result
    bool feeds_branch;     // its flags are needed next, and what it writes never
    int reach;             // of a call, jump or branch: 0 for the cheapest way to get there
    Span span;
    const Rule *rule;
    const Rule *opposite; // a branch with the same operands for when `rule` does not jump; or NULL
    union {
        Call *call;
        Block *block; // that a label starts, or a jump or branch goes to
    };
    const Reference *reference;     // or NULL; it lives in the compiler's arena
    JumpTable *table;               // of a dispatch
    int64_t operands[MAX_OPERANDS]; // registers, and numbers as they are written
} Step;

typedef VEC(Step) Steps;

struct Block {
    int index;
    uint64_t weight; // a guess at how often it runs
    Steps steps;
    Block *successors[2];
    VEC(Block *) predecessors;
    Span span;           // of its way out
    bool is_destination; // of a jump or branch, once it is laid out
    int label;
};

struct Routine {
    SsaFunction *function;
    Arena *arena; // NULL until it is selected; freed once it is laid out
    VEC(Block *) blocks;
    Reg register_end; // above all that it uses
    VEC(Routine *) callees;
    bool is_entry;
    RegSet destroys; // all, until it has its registers
    Steps code;      // laid out
    int label;
};

// Each operand of `step` that has a bit in `mask`.
#define EACH_OPERAND(i, mask)                                                                      \
    for (int i = 0; (mask) >> i; i++)                                                              \
        if ((mask) >> i & 1)

static inline Step copy_step(Reg to, Reg from, Span span) {
    return (Step){STEP_COPY, .reads = 2, .writes = 1, .span = span, .operands = {to, from}};
}

static inline bool is_idle(const Step *step) {
    return step->kind == STEP_COPY && step->operands[0] == step->operands[1];
}
