// The optimiser's passes, and what they share. opt.c puts them in order.
#pragma once

#include "ir/opt/survey.h"
#include "ir/ssa/dominators.h"
#include "ir/ssa/edit.h"
#include "ir/traits.h"

typedef struct {
    const SsaModule *module;
    const Traits *traits;
    SsaFunction *function;
    Survey *survey; // NULL: nothing is known of the rest of the program
    bool is_legal;  // the function is as `ssa_legalize` left it, and must stay so
    Arena *arena;   // freed when the pass ends
} Optimizer;

// It takes a tidy function. True if it may have left it untidy.
typedef bool Pass(Optimizer *o);

// Tidies afterwards, and may compact the function. True if the pass changed something.
bool opt_run(const Optimizer *o, Pass *pass);

Pass opt_simplify;       // algebra, and computing each value once
Pass opt_clean_flow;     // drops needless blocks, edges and branches
Pass opt_thread_jumps;   // leads an edge past a branch whose outcome it decides
Pass opt_split_tests;    // makes branches of the ANDs and ORs under a branch
Pass opt_promote_slots;  // makes values of the parts of slots
Pass opt_forward_memory; // drops loads of what is known, and stores that change nothing
Pass opt_use_ranges;     // decides or cheapens what the ranges of values allow
Pass opt_drop_unused_bits;
Pass opt_add_preheaders; // which the passes on loops need
Pass opt_rotate_loops;
Pass opt_hoist;
Pass opt_reduce_products; // of counters and invariants, to sums
Pass opt_reduce_counters;
Pass opt_sink;
Pass opt_localize; // gives each user its own copy of what an instruction does on the side
Pass opt_loop_tail_calls;

// These need a survey.
Pass opt_inline_calls;
Pass opt_preset_globals;   // makes constants of those that the program only sets as it starts
Pass opt_localize_globals; // in a function that runs once
Pass opt_promote_in_loops;

// Lets `opt_inline_calls` take a function, which is finished, into its callers.
void opt_offer_for_inlining(const Optimizer *o);

// Drops the parameters and results that all callers agree on or ignore. Spoils the survey.
void opt_trim_signatures(const SsaModule *module, const Survey *survey);

// ---- Editing (edit.c)

// Appends to a block before its exit, which is back in place after `opt_close`.
typedef struct {
    SsaBuilder b;
    SsaValue *exit;
} Insertion;

Insertion opt_open(SsaFunction *function, SsaBlock *block);
void opt_close(Insertion *insertion);

// Puts a phi that is in no block at the start of one.
void opt_place_phi(SsaFunction *function, SsaBlock *block, SsaValue *phi);

// Makes a block jump to its successor number `kept`.
void opt_keep_successor(SsaBlock *block, size_t kept);
void opt_replace_successor(SsaBlock *block, const SsaBlock *old, SsaBlock *new_one);

// The number of the successor that a branch or a switch takes for that operand.
size_t opt_successor_for(const SsaValue *exit, uint64_t operand);

// Lists the blocks so that each comes straight before those that it dominates.
SsaBlock **opt_dominator_order(Arena *arena, const SsaFunction *function, const SsaDominators *d);

// A variable for a pass's own use: a slot of no size, which `opt_promote_slots` then turns into
// values. Every path must write it before it reads it.
SsaValue *opt_new_variable(const Optimizer *o);
SsaValue *opt_read_variable(SsaBuilder *b, SsaValue *variable, int bits);
void opt_write_variable(SsaBuilder *b, SsaValue *variable, SsaValue *value);

// ---- Costs (cost.c)

// About how many instructions it takes.
int opt_size_of(const SsaValue *value);
int opt_block_size(const SsaBlock *block);

// Whether it may be computed where the program did not ask for it.
bool opt_is_harmless(const SsaValue *value);

// Whether an access adds this value to a register for nothing.
bool opt_is_free_offset(const Optimizer *o, const SsaValue *value);

// ---- Patterns

// Whether it is that operation, with a constant on the right.
static inline bool has_constant(const SsaValue *value, IrOp op, uint64_t *constant) {
    if (!ssa_is_operation(value, op) || value->operands[1]->kind != SSA_CONSTANT)
        return false;
    *constant = value->operands[1]->constant;
    return true;
}
