// Instruction selection: covers trees with rules. A tree is an expression of a
// word's width, or a test on such, whose variables are registers.
#pragma once

#include "codegen/compiler.h"
#include "codegen/lacks.h"

typedef struct {
    Compiler *compiler;
    const Target *target;
    Arena *arena; // of trees and steps; it may be one that the routine's outlives
    Routine *routine;
    Block *block; // where steps go
    Span span;
    Reg preferred;   // the register that the value in hand is meant to replace, or REG_NONE
    RegSet occupied; // real registers whose values are still needed
    int depth;       // of the trees in hand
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
const IrExpr *tree_test(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b);
const IrExpr *tree_opposite(Selector *s, const IrExpr *test);
const IrExpr *tree_load(Selector *s, const IrExpr *address, int bits, bool is_signed);

// The low `bits` of a tree, extended by their sign.
const IrExpr *tree_sign_extension(Selector *s, const IrExpr *tree, int bits);

typedef struct Address Address;

// match.c: a rule, and what its operands must be for it to do a job.
typedef struct {
    const Rule *rule; // NULL: none can
    int cost;         // with a guess for getting the trees into registers
    unsigned bound;   // a bit for each operand that has a tree or a number
    const IrExpr *trees[MAX_OPERANDS];
    int64_t numbers[MAX_OPERANDS];
    const IrExpr *test;     // that the flags must tell, for a flag reader
    const Address *address; // that one of the numbers is a part of; or NULL
    int address_operand;
    bool is_address_signed;
} Match;

// The cheapest match for computing `tree` in `to`, which is any virtual register or a real one.
Match match_value(Selector *s, const IrExpr *tree, Reg to);
Match match_among(Selector *s, const Rules *rules, const IrExpr *tree, Reg to);
Match match_store(Selector *s, const IrExpr *address, const IrExpr *value, int bits);

// For a rule that stores. `value` is NULL if the host gives it.
Match match_access(Selector *s, const Rule *rule, const IrExpr *address, const IrExpr *value);

// For a rule that hands on its `value`, and has its demands met.
Match match_use(Selector *s, const Rule *rule, const IrExpr *value);
Match cheapest_use(Selector *s, const Rules *rules, const IrExpr *value);

// For a rule whose operands are known, by index; -1 is none.
Match match_operands(Selector *s, const Rule *rule, const int operands[2],
                     const IrExpr *const trees[2]);

// Whether the description lets `rule` have the operands of a match.
bool match_is_allowed(const Match *match, const Rule *rule);

static inline Match cheaper(Match a, Match b) {
    return b.rule && (!a.rule || b.cost < a.cost) ? b : a;
}

// Whether it is one instruction, with no work for its operands.
bool match_is_single(const Match *match);

// Whether `operand` can take the tree as it is: a real register, or zero.
Reg direct_register(const Operand *operand, const IrExpr *tree);

// A guess; and the sum of the rules that would cover it, which takes longer to find.
enum { UNCOVERED = 1 << 20 };
int tree_cost(Selector *s, const IrExpr *tree);
int cover_cost(Selector *s, const IrExpr *tree);
int match_cover_cost(Selector *s, const Match *match);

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

// Whether `and` and `or` can be made of each other, or of a nand or a nor.
bool has_logic(Selector *s);

// For an operation whose result must be fetched from a register of its own.
Match match_producer(Selector *s, const IrExpr *tree);

// choice.c: for a choice, or a test as 0 or 1, that no rule covers. They give the rest to do.
const IrExpr *expand_choice(Selector *s, const IrExpr *test, const IrExpr *yes, const IrExpr *no);
const IrExpr *expand_truth(Selector *s, const IrExpr *test);

// For adding or subtracting a test by way of flags. NULL if the tree or the machine is not such.
const IrExpr *expand_carry(Selector *s, const IrExpr *tree);

// access.c. A machine may have accesses that bypass its devices; the last two use none of those.
const IrExpr *tree_for_access(Selector *s, const IrExpr *address);
void select_device_load(Selector *s, const IrExpr *address, SsaAccess access, Reg to);
void select_device_store(Selector *s, const IrExpr *address, const IrExpr *value, int bits);

// host.c. The first gives a slot to the requests that go through memory, and makes its address
// their operand. `operand` may be NULL, and `to` REG_NONE.
void prepare_requests(Compiler *c, SsaFunction *function);
void select_request(Selector *s, IrService service, const IrExpr *operand, Reg to);
void select_halt(Selector *s, const IrExpr *status);

// constant.c. Where two instructions each replace a part of a register and keep the rest, the
// first gives the width of the low part, and else 0. The second is the tree for that.
int replaced_low_bits(Selector *s);
const IrExpr *tree_of_halves(Selector *s, const IrExpr *high, const IrExpr *low, int low_bits);
// For a number that no one instruction loads.
void expand_constant(Selector *s, uint64_t value, Reg to);

// branch.c: these end the block. The caller of the second adds its successors.
void select_branch(Selector *s, const IrExpr *test, Block *yes, Block *no);
void select_dispatch(Selector *s, JumpTable *table, const IrExpr *index);
