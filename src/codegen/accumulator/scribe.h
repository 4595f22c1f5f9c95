// Writes operations, making up for what the machine cannot do in one.
#pragma once

#include "codegen/accumulator/plan.h"

// The words of a number, the lowest first.
typedef struct {
    Term *words;
    int count;
} Number;

// Where an instruction holds an address.
typedef struct {
    int offsets[2];      // in cells, of the word that takes each word of the pointer
    uint64_t addends[2]; // the rest of those words
} Patch;

// A little routine behind the virtual registers, whose address operand is patched before each call.
// It stands in for the pointers that a machine lacks.
typedef struct {
    int bits; // 0: it jumps
    bool is_store;
    uint64_t address;
    VEC(uint64_t) words; // as they start
    Patch operand, back; // the second is in the jump that ends it, on a machine without calls
} Thunk;

// What the machine can do, as the planner finds.
typedef struct {
    Repertoire *r;
    SsaModule *module;
    bool chains_sums, chains_shifts; // through a carry
    bool has_borrow, has_sign;       // to branch on
    bool has_subtraction, loads_any_number;
    bool inverts_numbers; // it loads those without the top bit, and makes the others of them
    VEC(Thunk) thunks;
    Map literals;
} Skills;

Skills skills_of(Repertoire *r, SsaModule *module);

// NULL if the machine needs none, or cannot run code from where its data lies.
const Thunk *thunk_for(const Skills *skills, int bits, bool is_store);

static inline Term through_pointer(const Repertoire *r, int home, int bits) {
    return (Term){TERM_MEMORY, (uint8_t)bits, .homes = {home, r->pointer_words > 1 ? home + 1 : 0}};
}

static inline Op jump_through_callee(const Repertoire *r) {
    return (Op){JOB_JUMP, .x = through_pointer(r, HOME_CALLEE, 0)};
}

typedef struct {
    Skills *skills;
    const Repertoire *r;
    Arena *arena;
    OpFunction *function;
    OpBlock *block;
    Span span;
} Scribe;

// scribe.c
Scribe new_scribe(Skills *skills, Arena *arena, int first_free); // with an empty function
OpBlock *new_op_block(Scribe *s);
void start_op_block(Scribe *s, OpBlock *block);
void end_op_block(Scribe *s, OpBlock *first, OpBlock *second);

// To write a function anew, its blocks are taken, and each in turn is started again, empty. The
// second gives what the block was.
OpBlocks take_op_blocks(Scribe *s);
OpBlock rewrite_op_block(Scribe *s, OpBlock *block);

SsaSymbol *new_return_label(Scribe *s);
Number label_number(Scribe *s, SsaSymbol *label);
Term new_home(Scribe *s);
Number new_number(Scribe *s, int count); // its words are not filled in
Number new_homes(Scribe *s, int count);
Number constant_number(Scribe *s, int count, uint64_t value);
Number homes_from(Scribe *s, int first, int count);
void add_op(Scribe *s, Op op);
void add_copies(Scribe *s, Number to, Number from); // a missing word leaves any value
Number copy_number(Scribe *s, Number from);

// The literals that `add_op` makes have no data until an instruction names them. True if it is one.
bool keep_if_literal(const Skills *skills, SsaSymbol *symbol);

// Folds where it can, and gives the result.
Term add_job(Scribe *s, Job job, Term x, Term y);

static inline bool can_do_job(const Repertoire *r, Job job, Term y, Meaning asks) {
    Term home = home_term(HOME_ARGUMENTS);
    return can_plan(r, &(Op){job, asks ? (Term){0} : home, home, y, .asks = asks}, 1);
}

static inline Number stack_pointer(Scribe *s) {
    return homes_from(s, HOME_STACK, s->r->pointer_words);
}

// arithmetic.c
Number add_sum(Scribe *s, Job job, Number x, Number y); // JOB_ADD or JOB_SUB
Number add_shift(Scribe *s, Job job, Number x, uint64_t count);
Term add_sign_word(Scribe *s, Term top);
Number add_inverse(Scribe *s, Number x);
Term add_reversal(Scribe *s, Term x, int bits); // of the cells in its low bits

// compare.c. This ends the block.
void add_comparison(Scribe *s, IrOp op, Number x, Number y, OpBlock *yes, OpBlock *no);

// memory.c. An address is the sum of its three parts; the last two may be missing.
typedef struct {
    Term base;
    Number pointer;
    Term index;
} Address;

// The address as one number, with another base.
Number add_pointer(Scribe *s, const Address *address, Term base);
bool can_reach_address(Scribe *s, const Address *address, SsaAccess access, bool is_store);
Number add_load(Scribe *s, const Address *address, SsaAccess access, bool is_big_endian);
void add_load_to(Scribe *s, const Address *address, SsaAccess access, bool is_big_endian,
                 Number value);
void add_store(Scribe *s, const Address *address, SsaAccess access, bool is_big_endian,
               Number value);
void add_patch(Scribe *s, const Thunk *thunk, const Patch *patch, Number pointer);

// Moves the stack in software by that many cells.
void add_stack_move(Scribe *s, int64_t cells);
