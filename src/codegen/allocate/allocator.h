// The state of allocating one routine's registers.
//
// Values take real registers in the order of how busily they are used. One that finds none gets a
// home in the frame, and is broken into smaller pieces that come from there; then we try again.
#pragma once

#include "codegen/allocate/flow.h"
#include "codegen/allocate/liveness.h"

// How much of a value's life a register stands for.
typedef enum { PIECE_WHOLE, PIECE_LOOP, PIECE_RUN, PIECE_STEP } Extent;

typedef enum {
    FATE_REGISTER,
    FATE_PUSHED,   // on the stack during the calls that destroy its register
    FATE_SAVED,    // likewise, in its home, and stored before each
    FATE_MIRRORED, // likewise, but stored whenever it is written
    FATE_BROKEN,
} Fate;

typedef struct {
    Extent extent;
    int loop_depth; // of such a piece
    bool has_home;
    bool was_saved;
    // How to get it back: by a STEP_RECIPE or a STEP_RELOAD with this operand.
    StepKind source;
    int64_t home;
    bool is_steady; // its home has its value from the start, so it is never stored

    // These hold for one round.
    Fate fate;
    Reg real;
} Value;

typedef struct {
    int position;
    Call *call;
    double weight_before;  // of all earlier calls
    int unpushable_before; // likewise, those that cannot have registers pushed round them
    VEC(Reg) saved;        // values that it would destroy
} CallSite;

typedef struct {
    Compiler *compiler;
    Routine *routine;
    RegSet available;
    int scratch_count; // registers that a store to the frame needs
    int round;
    VEC(Value) values; // by register
    int home_count;

    Arena *arena; // of the round
    Liveness liveness;
    RegSet used;
    VEC(CallSite) calls; // and one more, past the end
} Allocator;

static inline Value *value_of(const Allocator *a, int64_t reg) {
    return &a->values.items[reg];
}

static inline Reg new_value(Allocator *a, Value value) {
    PUSH(a->routine->arena, a->values, value);
    return a->routine->register_end++;
}

typedef enum { OUTCOME_PLACED, OUTCOME_CHANGED, OUTCOME_STUCK } Outcome;

// assign.c: decides each value's fate.
Outcome assign_registers(Allocator *a);

// split.c: changes the code as the fates demand.
void split_values(Allocator *a);

// loop_pieces.c: the first part of that. Broken values get a register again for each loop that
// uses them much. Gives, by block, what that needs at its start and at its end.
typedef struct {
    Steps head, tail;
} Borders;
Borders *make_loop_pieces(Allocator *a);

static inline Step fetch_step(const Value *value, Reg to, Span span) {
    return (Step){value->source, .writes = 1, .span = span, .operands = {to, value->home}};
}

static inline Step store_step(const Value *value, Reg from, Span span) {
    return (Step){STEP_SPILL, .reads = 1, .span = span, .operands = {from, value->home}};
}

static inline Value piece_of(const Value *value, Extent extent) {
    return (Value){extent, .has_home = true, .source = value->source, .home = value->home,
                   .is_steady = true};
}

// homes.c: gives one spill slot to homes that are not in use at once, and counts the slots.
int share_slots(Arena *arena, const Routine *routine, int home_count);

// tidy.c, for real registers. It also sets each block's `needed`.
void tidy_steps(const Compiler *c, Arena *arena, const Routine *routine);
