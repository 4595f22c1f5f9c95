// A routine: one function as the machine's instructions, on its way from virtual
// registers to real ones. A register may be written more than once.
#pragma once

#include "codegen/target/target.h"
#include "ir/ssa.h"
#include "isa/address_part.h"

typedef struct Block Block;
typedef struct Loop Loop;
typedef struct Routine Routine;
typedef VEC(Block *) Blocks;

typedef struct {
    SsaSymbol *symbol; // NULL if an instruction calls through a register
    SsaSymbol *back;   // not NULL: the call is a jump, or nothing, and this label follows it
    Routine *callee;   // NULL if the module does not define it
    bool is_known;     // `callee` is all that runs, so its needs count and not the ABI's
    bool uses_stack;   // for arguments or results
    RegSet arguments, results;
    RegSet pushed; // saved on the stack while it runs
} Call;

// The addresses of blocks, a word for each, among the constant data.
typedef struct {
    VEC(int) entries; // numbers among the successors of the block that jumps by it
    int label;        // once it is emitted
} JumpTable;

// Makes an operand of a step a part of an address. The operand's number is added to the address
// first, and the part is what is written for the field.
typedef struct {
    int operand;
    SsaSymbol *symbol; // or else:
    JumpTable *table;
    AddressPart part;
} Reference;

typedef enum {
    STEP_RULE,
    STEP_BRANCH,    // ends a block; the first successor is where the rule jumps
    STEP_DISPATCH,  // ends a block; the rule jumps by way of a table
    STEP_COPY,      // operand 0 = operand 1
    STEP_CALL,      // by its rule if it has one, and otherwise to the symbol
    STEP_TAIL_CALL, // ends a block; jumps likewise

    // These wait for registers and the frame to be known, and then become other steps. From
    // operand 2 on they may write registers, which that code is free to use.
    STEP_RECIPE,   // operand 0 = the value that the routine's recipe number operand 1 makes
    STEP_RELOAD,   // operand 0 = the word of the frame that is the Home in operand 1
    STEP_SPILL,    // and the other way
    STEP_INCOMING, // operand 0 = the address at the depth of operand 1 in the caller's frame
    STEP_RETURN,   // operand 0 is the RegSet that it hands back

    // These come when blocks are laid out.
    STEP_TEXT, // its span is the convention's assembly, and operand 0 the cells of that
    STEP_LABEL,
    STEP_JUMP,
} StepKind;

typedef struct Step Step;
struct Step {
    StepKind kind;
    uint8_t reads, writes; // a bit for each operand that is a register so used
    bool holds_status;     // the flags are still needed after it, so nothing may come in between
    Span span;
    const Rule *rule;
    union {
        const Rule *opposite; // a branch with the same operands for when `rule` does not jump
        JumpTable *table;     // of a dispatch
    };
    union {
        Call *call;
        Block *block; // that a label starts, a jump or branch goes to, or a dispatch ends
    };
    const Reference *reference;     // or NULL; it lives in the compiler's arena
    int64_t operands[MAX_OPERANDS]; // registers, and numbers as they are written
    const Step *filler;             // of its delay slot, or NULL
};

typedef VEC(Step) Steps;

// The convention's registers hold nothing from one block to the next until they are allocated.
struct Block {
    int index;
    bool is_rare;
    Steps steps;
    Blocks successors, predecessors; // the successors outlive the routine's arena
    Span span;                       // of its way out

    float weight;      // a guess at how often it runs in a call of the routine
    Loop *loop;        // the innermost, or NULL
    bool takes_status; // it needs the flags that its predecessors leave
    bool is_frameless; // it runs before the frame is made, and instead of that
    RegSet needed;     // at its start, once registers are allocated

    bool is_destination; // of a jump or branch, once it is laid out
    int label;
};

// A word of the frame: a spill slot's number; or -1 - depth, for one of the caller's frame.
typedef int64_t Home;

// A depth counts cells from the stack's outer end. By rising depth a frame has: arguments for
// callees, the function's slots, spill slots, saved registers, and the return address.
typedef struct {
    Reg base;              // the stack pointer; or if that moves, a copy of it as it first was
    uint64_t outgoing;     // cells for arguments
    int near_spills;       // that many spill slots come before the function's, which reach far
    int64_t *slot_offsets; // from `base`
    uint64_t fixed;        // the depth at which the other spill slots start
    uint64_t unnamed;      // cells at the far end, for unnamed arguments that came in registers
    uint64_t size;         // once registers are allocated; without a pushed return address
} Frame;

struct Routine {
    SsaFunction *function;
    Arena *arena; // NULL until it is selected; freed once it is laid out
    Blocks blocks;
    Reg register_end; // above all that it uses
    VEC(Routine *) callees;
    VEC(Steps) recipes;
    Frame frame;
    float bulk;   // what a step counts for by its size, besides the `weight` of its block
    Block *maker; // of the frame
    Reg unnamed;  // holds the address of those arguments
    bool is_entry;
    bool is_bare;       // it sees to the stack and the preserved registers by itself
    bool is_allocated;  // and so these two are final:
    RegSet destroys;    // with its callees
    uint64_t alignment; // that the stack must have when it is called
    Steps code;         // laid out
};

// Each operand of `step` that has a bit in `mask`.
#define EACH_OPERAND(i, mask)                                                                      \
    for (int i = 0; (mask) >> i; i++)                                                              \
        if ((mask) >> i & 1)

#define EACH_REGISTER(reg, set)                                                                    \
    for (RegSet reg##_rest = (set); reg##_rest; reg##_rest &= reg##_rest - 1)                      \
        for (Reg reg = first_of(reg##_rest); reg != REG_NONE; reg = REG_NONE)

static inline unsigned register_operands(const Step *step) {
    return step->reads | step->writes;
}

static inline Step copy_step(Reg to, Reg from, Span span) {
    return (Step){STEP_COPY, .reads = 2, .writes = 1, .span = span, .operands = {to, from}};
}

static inline bool is_idle(const Step *step) {
    return step->kind == STEP_COPY && step->operands[0] == step->operands[1];
}

// Whether what it writes may not share a register with what it reads.
static inline bool writes_early(const Step *step) {
    return step->rule ? step->rule->writes_early : step->kind == STEP_SPILL;
}

static inline bool is_call(const Step *step) {
    return step->kind == STEP_CALL || step->kind == STEP_TAIL_CALL;
}

static inline bool uses_spill_slot(const Step *step) {
    return (step->kind == STEP_RELOAD || step->kind == STEP_SPILL) && step->operands[1] >= 0;
}

static inline bool ends_with(const Block *block, StepKind kind) {
    return block->steps.count && LAST(block->steps).kind == kind;
}

// Whether its last step decides where to go on.
static inline bool has_choice(const Block *block) {
    return ends_with(block, STEP_BRANCH) || ends_with(block, STEP_DISPATCH);
}

static inline RegSet real_registers(const Step *step, unsigned operands) {
    RegSet set = 0;
    EACH_OPERAND (i, operands)
        set |= is_virtual((Reg)step->operands[i]) ? 0 : reg_set((Reg)step->operands[i]);
    return set;
}

static inline RegSet real_reads(const Step *step) {
    RegSet set = real_registers(step, step->reads);
    if (is_call(step))
        return set | step->call->arguments;
    return step->kind == STEP_RETURN ? (RegSet)step->operands[0] : set;
}

// Not counting what a callee merely destroys.
static inline RegSet real_writes(const Step *step) {
    return real_registers(step, step->writes) | (step->kind == STEP_CALL ? step->call->results : 0);
}

// The real registers that are needed before a step, given those needed after it.
static inline RegSet needed_before(const Step *step, RegSet after) {
    return (after & ~real_writes(step)) | real_reads(step);
}

// The same before each of the steps, and last of all after them.
RegSet *needed_throughout(Arena *arena, const Steps *steps, RegSet after);
// Those of a block's successors, once they have their `needed`.
RegSet needed_after(const Block *block);

// Whether it only computes one ordinary register from its operands, and its flags are not needed.
bool step_is_pure(const Step *step);

// Whether they do the same, whatever their sources.
bool steps_are_equal(const Step *a, const Step *b);

static inline void make_idle(Step *step) {
    *step = copy_step(REG_ZERO, REG_ZERO, step->span);
}

void drop_idle_steps(Block *block);

// The indexes of each block's predecessors in turn, close together for speed.
typedef struct {
    int *starts; // by block, and one more for the end
    int *sources;
} Predecessors;
Predecessors predecessors_of(Arena *arena, const Routine *routine);

// A sorted copy.
Blocks heaviest_first(Arena *arena, Blocks blocks);
