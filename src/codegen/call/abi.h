// Where arguments and results go, and what a call leaves as it was.
#pragma once

#include "codegen/compiler.h"

typedef struct {
    int count;
    Reg items[FIRST_VIRTUAL];
} RegList;

typedef struct {
    RegList arguments, results;
} Passing;

// Functions that the back end makes itself.
typedef enum { BUILTIN_SETJMP, BUILTIN_LONGJMP, BUILTIN_STUB, BUILTIN_COUNT } Builtin;

typedef struct {
    uint64_t flag_cells; // if not 0, the flags are kept by these two:
    const Form *push_flags, *pop_flags;
} Interrupts;

struct Abi {
    Passing standard;
    Passing private; // for functions whose callers are all known
    RegSet preserved;
    RegSet pinned_by_stores;
    Reg frame_pointer; // REG_NONE if none can be spared
    Reg stub_register; // takes the address to the stub that calls it; or REG_NONE

    uint64_t word;                       // its size in cells
    uint64_t least_alignment, alignment; // of the stack: always, and at calls
    bool can_push;
    bool relays_link;    // it cannot be stored but by way of another register
    bool reaches_stack;  // a store needs no other register for an address near its pointer
    bool prefers_stores; // to pushes
    float access_cost;   // of a word of the frame, in moves

    Interrupts interrupts;
    bool *is_exposed; // by symbol: it follows the standard
    SsaSymbol *builtins[BUILTIN_COUNT];
};

// In a register; or else at a depth of the caller's frame.
typedef struct {
    Reg reg;
    uint64_t depth;
} Place;

typedef struct {
    Place *parameters, *results;
    uint64_t stack_cells;

    // Unnamed arguments lie in memory by rising address. They start in the argument register of
    // this number, if there is one, and go on at this depth. But where the stack grows upward,
    // only the caller knows that depth, and passes the address.
    int first_unnamed_register;
    uint64_t unnamed_depth;
    bool passes_unnamed_address;
    Place unnamed_address;
} Placement;

// `symbol` is NULL for a call through a pointer.
Placement placement_of(const Compiler *c, Arena *arena, const SsaSignature *signature,
                       const SsaSymbol *symbol);

// From the stack pointer to the lowest of `size` cells at a depth.
static inline int64_t offset_at(const Target *target, int64_t depth, uint64_t size) {
    return (int64_t)target->stack.edge + (grows_down(target) ? depth : -depth - (int64_t)size);
}

static inline RegSet destroyed_by(const Compiler *c, const Call *call) {
    return call->is_known && call->callee->is_allocated ? call->callee->destroys
                                                        : c->target->general & ~c->abi->preserved;
}

static inline uint64_t alignment_for(const Compiler *c, const Call *call) {
    return call->is_known && call->callee->is_allocated ? call->callee->alignment
                                                        : c->abi->alignment;
}

// A slot that needs more than the stack has is given room to find its place in.
static inline bool is_overaligned(const Compiler *c, const Routine *routine, const SsaSlot *slot) {
    return slot->alignment >
           (routine->function->is_interrupt ? c->abi->least_alignment : c->abi->alignment);
}

// The cells that the entry passes over, to align the stack.
static inline uint64_t first_padding(const Target *target, const Routine *routine) {
    uint64_t end = target->convention->stack_start + target->stack.edge;
    return grows_down(target) ? end % routine->alignment : round_up(end, routine->alignment) - end;
}

// builtins.c: defines those that the module needs.
void add_builtins(Compiler *c, Abi *abi, bool calls_pointers);

// interrupt.c: reports what the machine lacks.
Interrupts plan_interrupts(Compiler *c, Span needed_at);
