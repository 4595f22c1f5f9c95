// Instruction selection: covers trees with rules. A tree is an expression of a
// word's width, or a test on such, whose variables are registers.
#pragma once

#include "codegen/compiler.h"

typedef struct {
    Compiler *compiler;
    const Target *target;
    Arena *arena;
    Routine *routine;
    Block *block; // where steps go
    Span span;
    Reg preferred;   // the register that the value in hand is meant to replace, or REG_NONE
    RegSet occupied; // real registers whose values are still needed
} Selector;

static inline Selector selector_for(Compiler *c, Routine *routine) {
    return (Selector){c, c->target, routine->arena, routine, .preferred = REG_NONE};
}

static inline Reg new_register(Selector *s) {
    return s->routine->register_end++;
}

// Building trees. Unlike the IR's builders, `tree_operation` does not fold.
const IrExpr *tree_register(Selector *s, Reg reg);
const IrExpr *tree_constant(Selector *s, uint64_t value);
const IrExpr *tree_operation(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b);
const IrExpr *tree_load(Selector *s, const IrExpr *address, int bits, bool is_signed);

// match.c: a rule, and what its operands must be for it to do a job.
typedef struct {
    const Rule *rule; // NULL: none can
    int cost;         // with a guess for getting the trees into registers
    unsigned bound;   // a bit for each operand that has a tree or a number
    const IrExpr *trees[MAX_OPERANDS];
    int64_t numbers[MAX_OPERANDS];
} Match;

// The cheapest match for computing `tree` in `to`, which is any virtual register or a real one.
Match match_value(Selector *s, const IrExpr *tree, Reg to);
Match match_store(Selector *s, const IrExpr *address, const IrExpr *value, int bits);

// For a rule that hands on its `value`, and has its demands met.
Match match_use(Selector *s, const Rule *rule, const IrExpr *value);

// For a rule whose operands are known, by index; -1 is none.
Match match_operands(Selector *s, const Rule *rule, const int operands[2],
                     const IrExpr *const trees[2]);

// Whether the description lets `rule` have the operands of a match.
bool match_is_allowed(const Match *match, const Rule *rule);

static inline Match cheaper(Match a, Match b) {
    return b.rule && (!a.rule || b.cost < a.cost) ? b : a;
}

// Whether `operand` can take the tree as it is: a real register, or zero.
Reg direct_register(const Operand *operand, const IrExpr *tree);
int tree_cost(Selector *s, const IrExpr *tree);

// Whether one instruction does `op` on registers.
bool has_operation(Selector *s, IrOp op);

// select.c
Step *add_step(Selector *s, Step step);
Block *new_block(Selector *s);
void start_block(Selector *s, Block *block);
void add_successor(Selector *s, Block *successor);
void end_block(Selector *s, Block *first, Block *second);

// Computes the trees and adds the step. Returns the last step, which is that one if `to` is
// REG_NONE.
Step *select_match(Selector *s, const Match *match, Reg to);
void select_into(Selector *s, const IrExpr *tree, Reg to);
Reg select_register(Selector *s, const IrExpr *tree);
void select_store(Selector *s, const IrExpr *address, const IrExpr *value, int bits);

// A tree that can be used again and again for the price of one.
const IrExpr *select_once(Selector *s, const IrExpr *tree);

// expand.c: for a tree that no rule covers.
void expand_value(Selector *s, const IrExpr *tree, Reg to);

// constant.c: for a number that no one instruction loads.
void expand_constant(Selector *s, uint64_t value, Reg to);

// branch.c: ends the block.
void select_branch(Selector *s, const IrExpr *test, Block *yes, Block *no);
