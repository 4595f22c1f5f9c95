// A block: the likely way through some instructions, as a straight line with side
// exits. It is the same for every host.
//
// Its values are plain 64-bit numbers, each defined once. Effects happen in their
// order; any other value is worked out where it is first needed, which may be only in
// a side exit. Flags are written only on the way out, so most are never worked out.
#pragma once

#include "sim/decoded.h"

enum { MAX_BLOCK_STEPS = 64, NODE_OPERANDS = 4 };

// Of two operands that have 8, 16, 32 or 64 bits.
typedef enum {
    TEST_EQUAL,
    TEST_BELOW,
    TEST_LESS,
    TEST_SUM_OVERFLOWS,
    TEST_DIFFERENCE_OVERFLOWS,
    TEST_DIFFERENCE_NEGATIVE,
    TEST_SHARES_BITS,
} TestKind;

typedef struct {
    uint8_t kind, bits;
    bool is_negated;
} Test;

// An IrOp as a NODE_OPERATION has it.
typedef struct {
    uint8_t op, bits, operand_bits;
} Operation;

// The operands are called a, b, c and d. Both operands of a test are never constants.
typedef enum {
    NODE_CONSTANT,
    NODE_ENTRY, // what `slot` held when the block was entered
    // `op` at `bits`. ADD, SUB, MUL and SHL have any width; all others 32 or 64 bits,
    // and the MULHs only 64. A shift count is below 32 or 64, whichever holds `bits`.
    // NOT, NEG, ZEXT, TRUNC and the tests do not occur.
    NODE_OPERATION,
    NODE_SWAP_BYTES, // of the 16, 32 or 64 `bits` of a
    NODE_ROTATE,     // of the 8, 16, 32 or 64 `bits` of a, to the left by the constant b
    NODE_ADD_SCALED, // a + (b << c) at 32 or 64 `bits`, for a constant c of at most 3
    NODE_TEST,       // test(a, b)
    NODE_ADD_CARRY,  // c + test(a, b) at any `bits`, for a TEST_BELOW
    NODE_SELECT,     // test(a, b) ? c : d

    // Effects. An access is to `bits` at the host's `address + a * scale`; a may be NULL.
    NODE_LOAD,
    NODE_STORE,    // of b
    NODE_SET,      // slot = a
    NODE_SET_TEST, // slot = test(a, b), where the slot is a flag
    NODE_GUARD,    // takes `side` if test(a, b)
    NODE_TRAP,     // takes `side` if the marks at the access have one of MARKS_THAT_TRAP
    NODE_LEAVE,    // the end of a path; a is the address of an EXIT_COMPUTED
} NodeKind;

typedef struct Draft Draft;
typedef struct Node Node;
typedef struct Path Path;
typedef VEC(Node *) Nodes;

struct Node {
    uint8_t kind, op, bits, operand_bits, scale;
    Test test;
    Node *operands[NODE_OPERANDS];
    union {
        uint64_t constant;
        uintptr_t address;
        int64_t slot;
    };
    uint64_t possible; // the bits that may be 1
    Path *side;

    Node *same_hash;
    Node *known; // the constant that a guard has shown it to be

    bool is_needed;
    const Path *path; // the latest in whose order it was put

    Slot destination; // the pinned one that it may be worked out straight into, or NO_SLOT
    bool is_live;     // a NODE_ENTRY that the allocator knows of
    int last_use, last_own_use; // positions; the second leaves out side exits
    uint32_t idle_pins; // host registers that are set after it, before anything can leave the path
    uint32_t registers; // of the host that hold it now
    Slot copy;          // that holds it now, or NO_SLOT
};

typedef enum {
    EXIT_TO_ADDRESS,
    EXIT_TO_START,      // of this block
    EXIT_COMPUTED,      // to an address that is known only then
    EXIT_WITHIN,        // an instruction, whose rest may become a block of its own
    EXIT_TO_INTERPRETER // likewise, but the rest is beyond translation
} ExitKind;

// A place between instructions, or within one.
typedef struct {
    uint64_t address;
    Decoded *decoded; // these two are NULL between instructions
    Op *op;
    bool is_pc_known; // within an instruction
    uint64_t pc;
} Point;

struct Path {
    Nodes effects;
    Nodes order; // all that is to be done, once it is scheduled
    ExitKind exit;
    bool is_wrong_guess;
    Point to;
    int steps;        // that are complete at the exit
    uint64_t cycles;  // that a draft adds to the clock there
    int site;         // the translator's number for `to`
    const char *link; // the host's code that may go straight there, or NULL
};

typedef struct {
    Path main;
    VEC(Path *) paths; // the main one and all sides
    VEC(Decoded *) instructions;
    uint8_t *uses; // how often the main path reads or writes each register
    Draft *draft;  // NULL unless it is one
} Block;

typedef struct {
    uint64_t base_cycles; // the translator counts so many for each step; a block adds the rest
    bool decodes_ahead;   // otherwise a block takes only instructions that have run
    bool is_hasty;        // it repeats no loop, and ends at any other block
    VEC(Slot) flags;      // all for which `is_flag_slot` holds
} BlockOptions;

// Whether a block can hold this instruction.
bool is_translatable(const Sim *sim, const Decoded *decoded);

// Registers of one bit are flags. Those in an indexed file stay in their slots.
static inline bool is_flag_slot(const Machine *machine, Slot slot) {
    if ((size_t)slot >= machine->registers.count)
        return false;
    const Register *reg = machine->registers.items[slot];
    return reg->var.bits == 1 && !reg->is_indexed && reg != machine->pc;
}

Block *block_build(Arena *arena, Sim *sim, Point start, BlockOptions options);

// Drops dead effects, and fills in the order of each path.
void block_schedule(Arena *arena, const Machine *machine, Block *block);
