// The SSA form of a program, for the optimiser and the back end: symbols, data, and
// functions as blocks of values that are each defined once.
//
// Every value is an integer; so is an address, which counts the module's cells.
// Operations mean what ir/op.h says, except where real machines differ:
// - a shift's count has the width of its value, and one that reaches the width gives any value;
// - a division by zero, or of the least number by -1, may fault, so none may be added to a path.
#pragma once

#include "base/map.h"
#include "ir/debug.h"
#include "ir/ir.h"

// Only a front end's own values are wider than IR_MAX_BITS, until `ssa_narrow` splits them.
enum { SSA_MAX_BITS = 1024 };

// No access moves across a call of this undefined function. `ssa_polish` drops the call.
#define SSA_BARRIER_NAME "__corewright_barrier"

typedef struct SsaBlock SsaBlock;
typedef struct SsaFunction SsaFunction;
typedef struct SsaSymbol SsaSymbol;
typedef struct SsaValue SsaValue;

// What the bits above a narrower value are.
typedef enum { SSA_ANY_BITS, SSA_ZERO_BITS, SSA_SIGN_BITS } SsaExtension;

// A parameter or a result.
typedef struct {
    int bits;
    int significant_bits;   // as the source declared it, if the value has been widened since
    SsaExtension extension; // of those, to a word, by whoever gives the value
    bool continues;         // it is the next higher part of the one before, which was split
} SsaPort;

typedef VEC(SsaPort) SsaPorts;

typedef struct {
    SsaPorts parameters, results;
    bool is_variadic;
    int unnamed_count; // of a variadic call: that many of the last parameters
} SsaSignature;

// Room in a function's frame.
typedef struct {
    uint64_t size, alignment;
    int index;
    DebugVariable *variable; // that it holds, whole and always; or NULL
} SsaSlot;

typedef enum {
    // These lie in no block.
    SSA_CONSTANT,
    SSA_UNDEFINED, // any value will do
    SSA_ADDRESS,   // of `symbol`, plus `offset`
    SSA_SLOT,      // the address of `slot`, plus `offset`

    SSA_PARAMETER, // number `index`; these start the first block
    SSA_PHI,       // an operand for each predecessor; these start their block
    SSA_OPERATION,
    SSA_RESULT,  // number `index` of its operand, a call; these follow it at once
    SSA_UNNAMED, // the address of a variadic function's unnamed arguments
    SSA_LOAD,    // from its operand

    // These have effects, and keep their order.
    SSA_STORE,     // the value, the address
    SSA_CALL,      // the function's address, then an operand for each parameter of `signature`
    SSA_HOST,      // asks `service` of the outside world
    SSA_RESERVE,   // takes as many cells of the stack as its operand says, and gives their address
    SSA_GET_STACK, // a mark,
    SSA_SET_STACK, // and giving back all that was reserved since

    // One of these ends each block.
    SSA_JUMP,
    SSA_BRANCH, // to the first successor if its operand is 1, else to the second
    SSA_SWITCH, // by `cases`; to the first successor if none has its operand's value
    SSA_RETURN, // an operand for each result
    SSA_HALT,   // with an exit status
    SSA_UNREACHABLE,

    SSA_KIND_COUNT
} SsaKind;

typedef struct {
    int bits;       // in memory: whole cells, and no more than the value has
    bool is_signed; // a load extends them by their sign
    bool is_volatile;
    uint16_t alignment; // in cells; a power of two
} SsaAccess;

typedef struct {
    uint64_t value;
    int successor; // its number among the block's
} SsaCase;

typedef VEC(SsaCase) SsaCases; // by ascending value

struct SsaValue {
    SsaKind kind;
    int bits;      // 0: it gives no value
    int id;        // below the function's `value_count`
    int use_count; // as of the last `ssa_tidy`
    int operand_count;
    SsaValue **operands;
    SsaBlock *block;
    SsaValue *replacement; // not NULL: `ssa_tidy` will put this in all uses
    Span span;
    union {
        uint64_t constant; // zero-extended, however wide the value is
        struct {
            union {
                SsaSymbol *symbol;
                SsaSlot *slot;
            };
            int64_t offset;
        };
        int index;
        struct {
            IrOp op;
            bool is_subscript; // it scales an index to a place within an array, so it does not wrap
        };
        SsaAccess access;
        const SsaSignature *signature;
        IrService service;
        SsaCases *cases;
    };
};

typedef VEC(SsaValue *) SsaValues;
typedef VEC(SsaBlock *) SsaBlocks;

// No block is a successor of another twice.
struct SsaBlock {
    int index;
    int loop_depth;
    bool is_rare; // it is expected not to run
    SsaValues values;
    SsaBlocks predecessors, successors;
};

typedef enum { SSA_MAY_INLINE, SSA_NEVER_INLINE, SSA_ALWAYS_INLINE } SsaInlining;

struct SsaFunction {
    Arena *arena; // of its parts, as they are made
    SsaSymbol *symbol;
    SsaSignature signature;
    SsaBlocks blocks; // the first is the entry, and has no predecessors
    VEC(SsaSlot *) slots;
    int value_count;
    SsaInlining inlining;
    uint64_t alignment;         // of its start; 0 or 1: as any instruction
    bool calls_setjmp;          // a call in it may return twice
    bool is_interrupt;          // the machine calls it, so it keeps every register
    DebugFunction *declaration; // or NULL

    // Of the last `ssa_compact`: where it moved the blocks and values, and how many values.
    Arena *compacted;
    int compacted_count;
};

// What a store of `bits` would leave: `value`, plus the address of `symbol` if there is one.
typedef struct {
    uint64_t offset, value;
    SsaSymbol *symbol;
    int bits;
} SsaDatum;

typedef struct {
    uint64_t size, alignment;
    bool is_constant;
    VEC(SsaDatum) initial; // by ascending offset; all else is zero
} SsaData;

typedef enum { SSA_PRIVATE, SSA_PUBLIC, SSA_WEAK } SsaLinkage;

struct SsaSymbol {
    const char *name; // private ones may share theirs
    int index;        // in the module's `symbols`
    SsaLinkage linkage;
    bool is_kept;         // code outside the module may use it
    bool is_foreign_code; // if it is defined elsewhere, then as a function
    const char *section;  // NULL: the usual one
    Span span;
    // One of these; or none, if it is defined elsewhere.
    SsaFunction *function;
    SsaData *data;
    SsaSymbol *alias;        // another name for that one, until `ssa_prune`
    DebugVariable *variable; // that its data is; or NULL
};

typedef enum { SSA_FOR_SPEED, SSA_FOR_SIZE, SSA_AS_WRITTEN } SsaGoal; // -O2, -Os, -O0

typedef struct {
    Arena *arena;
    int cell_bits, address_bits;
    SsaGoal goal;
    CellOrder order;        // of its data, whatever the machine's is; C's is always little
    uint64_t address_limit; // not 0: data and the stack must lie below it
    VEC(SsaSymbol *) symbols;
    Map shared;             // the symbols that are not private, by name
    SsaSymbol *entry;       // the program starts here and never returns; NULL in a part of one
    SsaSymbol *initializer; // not NULL: start-up code calls it, to finish the data's first values
    DebugUnits debug_units;
} SsaModule;

static inline bool ssa_is_placeless(const SsaValue *value) {
    return value->kind <= SSA_SLOT;
}

static inline bool ssa_has_effect(const SsaValue *value) {
    return value->kind >= SSA_STORE || (value->kind == SSA_LOAD && value->access.is_volatile);
}

static inline bool ssa_is_constant(const SsaValue *value, uint64_t constant) {
    return value->kind == SSA_CONSTANT && value->constant == constant;
}

static inline bool ssa_is_operation(const SsaValue *value, IrOp op) {
    return value->kind == SSA_OPERATION && value->op == op;
}

static inline bool ssa_is_comparison(const SsaValue *value) {
    return value->kind == SSA_OPERATION && ir_is_comparison(value->op);
}

static inline bool ssa_is_access(const SsaValue *value) {
    return value->kind == SSA_LOAD || value->kind == SSA_STORE;
}

static inline bool ssa_is_address(const SsaValue *value) {
    return value->kind == SSA_ADDRESS || value->kind == SSA_SLOT;
}

// That a load or a store goes to.
static inline SsaValue *ssa_address_of(const SsaValue *access) {
    return access->operands[access->operand_count - 1];
}

// The value that stands for it, now that replacements are made.
static inline SsaValue *ssa_current(SsaValue *value) {
    while (value->replacement)
        value = value->replacement;
    return value;
}

static inline SsaValue *ssa_exit(const SsaBlock *block) {
    return LAST(block->values);
}

// The symbol that a call names, or NULL if it goes through a pointer.
static inline SsaSymbol *ssa_callee(const SsaValue *call) {
    const SsaValue *address = call->operands[0];
    return address->kind == SSA_ADDRESS && !address->offset ? address->symbol : NULL;
}

// Points `item` at each phi of a block in turn.
#define EACH_PHI(item, block)                                                                      \
    for (SsaValue **item = (block)->values.items;                                                  \
         item && item < (block)->values.items + (block)->values.count && (*item)->kind == SSA_PHI; \
         item++)

// Points `item` at each value of a function in turn. A `break` leaves only the block.
#define EACH_VALUE(item, function)                                                                 \
    EACH (item##_block, (function)->blocks)                                                        \
        EACH (item, (*item##_block)->values)

static inline bool ssa_is_defined(const SsaSymbol *symbol) {
    return symbol->function || symbol->data || symbol->alias;
}

// Whether two values are one, or lie in no block and are equal.
bool ssa_same(const SsaValue *a, const SsaValue *b);

// Equal for values that are the same in that sense.
static inline uint64_t ssa_hash_operand(const SsaValue *value) {
    uint64_t seed = (uint64_t)value->id;
    switch (value->kind) {
    case SSA_CONSTANT: seed = value->constant + 0x9E37; break;
    case SSA_UNDEFINED: seed = 0; break;
    case SSA_ADDRESS:
        seed = (uint64_t)value->symbol->index * 0x10001 + (uint64_t)value->offset;
        break;
    case SSA_SLOT: seed = (uint64_t)value->slot->index * 0x20003 + (uint64_t)value->offset; break;
    default: break;
    }
    return random_next(&seed);
}

// ---- Modules

SsaModule *ssa_new_module(Arena *arena, int cell_bits, int address_bits);

// A private symbol is always new. Any other is found by its name if it is there.
SsaSymbol *ssa_symbol(SsaModule *module, const char *name, SsaLinkage linkage);

// Gives the symbol a function that has no blocks yet.
SsaFunction *ssa_define_function(SsaModule *module, SsaSymbol *symbol);

// Resolves aliases, and drops the symbols that neither the entry nor a kept one needs.
void ssa_prune(SsaModule *module);

// Gives each function of the module in turn. The loop may add symbols.
#define EACH_FUNCTION(f, module)                                                                   \
    for (size_t f##_index = 0; f##_index < (module)->symbols.count; f##_index++)                   \
        for (SsaFunction *f = (module)->symbols.items[f##_index]->function; f; f = NULL)

// ---- The flow of control

SsaBlock *ssa_new_block(SsaFunction *function);

// Adds an edge. Phis that `to` already has gain an undefined operand.
void ssa_link(SsaFunction *function, SsaBlock *from, SsaBlock *to);

// Takes `from` out of the predecessors of `to`, with its operand of each phi.
void ssa_drop_predecessor(SsaBlock *to, const SsaBlock *from);

int ssa_predecessor_index(const SsaBlock *to, const SsaBlock *from);

// The same for all edges at once: by block, and by the number of its successor.
int **ssa_arrivals(Arena *arena, const SsaFunction *function);

// Gives the edges that leave one block to another, which has none.
void ssa_move_successors(SsaBlock *from, SsaBlock *to);

// Moves the values from number `first` on, and the edges that leave, to a new block.
SsaBlock *ssa_split_block(SsaFunction *function, SsaBlock *block, size_t first);

// Puts a new block on the edge to successor number `index`.
SsaBlock *ssa_split_edge(SsaFunction *function, SsaBlock *from, int index);

// Makes a block with several successors the only predecessor of each, so that there is a
// place for the copies that a phi stands for; phis with one operand go. Tidies.
void ssa_split_critical_edges(SsaFunction *function);

// Makes the replacements, drops the blocks that cannot be reached and the values and slots that
// no effect depends on, and counts the uses of the rest. Parameters stay, and a replaced value goes
// even if it has an effect. Then the blocks are in reverse post-order, and all indexes and `block`
// fields are right. Takes linear time.
void ssa_tidy(SsaFunction *function);

// Moves the blocks and values of a tidy function next to each other, in order, and numbers the
// values anew. No pointer to one of them survives.
void ssa_compact(SsaFunction *function);

// What is wrong with a tidy function, or NULL.
const char *ssa_check(Arena *arena, const SsaModule *module, const SsaFunction *function);
