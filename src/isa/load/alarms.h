// What alarms.c, wait.c and waking.c share.
#pragma once

#include "isa/load/lower.h"

static const uint64_t NEVER = UINT64_MAX;

static inline const IrExpr *clock_now(const Lowering *l) {
    return ir_var(l->arena, &l->loader->machine->clock->var);
}

static inline const IrExpr *earlier_of(Arena *arena, const IrExpr *a, const IrExpr *b) {
    return ir_select(arena, ir_binary(arena, IR_ULT, a, b), a, b);
}

static inline const IrExpr *later_of(Arena *arena, const IrExpr *a, const IrExpr *b) {
    return ir_select(arena, ir_binary(arena, IR_ULT, a, b), b, a);
}

// alarms.c
const IrVar *add_counter(Lowering *l, int bits);
void emit_increment(Lowering *l, const IrVar *counter);

// Rings, in the order of their times, the alarms that are due. There is at least one. Their own
// statements are also added to `bodies`.
void ring_all_due(Lowering *l, IrBody *bodies);

// waking.c: what can end a wait.
typedef struct {
    IrVars inputs; // the registers on which the condition and the alarms depend
    bool is_open;  // so they do on the time or on cells that change, and any alarm may be the one
} Dependence;

Dependence find_dependence(const Lowering *l, const IrBody *condition, const IrBody *alarms);

// Emits the statements of a condition. They also lower `spare`, of 64 bits, to a number of cycles
// that can pass without changing the outcome. Returns whether they read the clock.
bool emit_timed(Lowering *l, const IrBody *condition, const IrVar *spare);
