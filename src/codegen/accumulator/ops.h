// A function as operations on single words. Every value has a home in memory; the machine's
// registers come into it only when instructions are chosen.
#pragma once

#include "codegen/accumulator/repertoire.h"

// Homes are numbered, with 0 for none. Until they are assigned, a function has as many as it
// likes; afterwards each number is one virtual register. A pointer's low word has an even one.
enum {
    HOME_SPARE = 2,    // holds a word between two instructions
    HOME_STACK = 4,    // points at the newest word of the stack in software
    HOME_CALLEE = 6,   // the address that a call goes to
    HOME_POINTERS = 8, // for pointers whose own homes will not do
    SPARE_POINTERS = 3,
    HOME_ARGUMENTS = HOME_POINTERS + 2 * SPARE_POINTERS, // and results
};

typedef enum { TERM_NONE, TERM_NUMBER, TERM_HOME, TERM_MEMORY, TERM_REGISTER } TermKind;

// In memory, it lies at the sum of a number, a pointer and an index.
enum { POINTER_LOW, POINTER_HIGH, INDEX, TERM_HOMES };

typedef struct {
    uint8_t kind;  // a TermKind
    uint8_t bits;  // in memory
    uint8_t shift; // a number with a symbol is the word of that address from this bit up
    bool is_volatile;
    bool
        is_patched; // it lies wherever a thunk has been made to reach, which comes back to `symbol`
    int homes[TERM_HOMES];
    int64_t value;
    SsaSymbol *symbol;
} Term;

typedef struct {
    Job job;
    Term to, x, y;
    bool carries_in, carries_out; // from and to its neighbours in a chain
    bool is_fleeting;             // only the next operation reads its result
    Meaning asks;                 // not FLAG_KEPT: it ends its block, and this chooses the way
    Span span;
    // A call, whose `x` is the callee, or a return.
    int reads_words, writes_words; // from HOME_ARGUMENTS on
    int floor;                     // the callee leaves the homes from this one on alone
    bool reenters;                 // unless it may come back to this function
    bool is_jump;                  // the return address is a value, and not the machine's concern
    SsaSymbol *back;               // the label that follows such a call
    const Form *form; // not NULL: this instruction of the convention is all that it does
    bool is_setjmp;   // a call of nothing, whose first argument and result is the `jmp_buf`
} Op;

typedef VEC(Op) Ops;
typedef VEC(int) Homes;

typedef struct OpBlock OpBlock;
typedef VEC(OpBlock *) OpBlocks;

struct OpBlock {
    int index;
    uint64_t weight;
    Ops ops;
    OpBlock *next[2]; // the first is taken if what was asked is true
    OpBlocks previous;
};

typedef struct {
    Arena *arena;
    OpBlocks blocks; // each after one that leads to it
    int first_free;  // the homes before it are reserved, or carry arguments
    Homes siblings;  // by home: the other word of its pointer, negated for a low one; or 0
} OpFunction;

static inline Term home_term(int home) {
    return (Term){TERM_HOME, .homes = {home}};
}

static inline Term number_term(int64_t value) {
    return (Term){TERM_NUMBER, .value = value};
}

static inline bool is_constant(Term term) {
    return term.kind == TERM_NUMBER && !term.symbol;
}

static inline bool term_is(Term term, uint64_t value) {
    return is_constant(term) && (uint64_t)term.value == value;
}

static inline bool same_term(Term a, Term b) {
    return a.kind == b.kind && a.value == b.value && a.symbol == b.symbol && a.shift == b.shift &&
           a.bits == b.bits && a.is_patched == b.is_patched &&
           !memcmp(a.homes, b.homes, sizeof a.homes);
}

// Number `i` of the homes that an operation reads: 0 for a gap, and NONE after the last.
static inline int home_read(const Op *op, int i) {
    const Term *term = i < TERM_HOMES ? &op->x : i < 2 * TERM_HOMES ? &op->y : &op->to;
    if (i < 3 * TERM_HOMES)
        return term == &op->to && term->kind == TERM_HOME ? 0 : term->homes[i % TERM_HOMES];
    return i - 3 * TERM_HOMES < op->reads_words ? HOME_ARGUMENTS + i - 3 * TERM_HOMES : NONE;
}

static inline int home_written(const Op *op, int i) {
    if (op->to.kind == TERM_HOME)
        return i ? NONE : op->to.homes[0];
    return i < op->writes_words ? HOME_ARGUMENTS + i : NONE;
}

#define EACH_HOME(home, from, op)                                                                  \
    for (int home##_at = 0, home; (home = from(op, home##_at)) != NONE; home##_at++)               \
        if (home)

// Whether it matters even if nothing reads its result.
static inline bool op_has_effect(const Op *op) {
    return op->job >= JOB_GET || op->asks || op->to.kind == TERM_MEMORY || op->x.is_volatile ||
           (op->to.kind == TERM_HOME && op->to.homes[0] < HOME_ARGUMENTS);
}

// A return to the address in HOME_CALLEE, by a jump through that pointer.
static inline bool is_planned_return(const Op *op) {
    return op->job == JOB_RETURN && op->is_jump && !op->x.kind;
}

// lives.c: for each block, the homes whose values are needed after it.
Homes *homes_live_out(Arena *arena, const OpFunction *function);

// A set of homes that is quick to change, to clear and to list.
typedef struct {
    Homes members;
    int *places; // by home: its place among the members, plus 1
} HomeSet;

HomeSet home_set_new(Arena *arena, const OpFunction *function);
void home_set_add(HomeSet *set, int home);
void home_set_remove(HomeSet *set, int home);
void home_set_assign(HomeSet *set, const Homes *homes);

// From the homes that are live after an operation to those before it.
void home_set_step_back(HomeSet *set, const Op *op);
