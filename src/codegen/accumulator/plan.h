// Finds the cheapest instructions for one operation, given what the registers and flags hold.
// Registers are only a cache: every result is stored, and idle stores are dropped afterwards.
#pragma once

#include "codegen/accumulator/estate.h"

enum { MOST_COPIES = 3 };

typedef struct {
    int homes[MOST_COPIES]; // that hold the same; of a wide register, its two words
    bool is_constant;
    uint64_t constant;
} Content;

typedef struct {
    FlagUse use;
    int8_t reg; // whose value it tells of, or NONE
    int home;   // or whose
} FlagFact;

typedef struct {
    Content contents[MAX_ACCUMULATORS];
    FlagFact flags[MAX_FLAGS];
    unsigned kept_flags; // a carry on its way along a chain, or an answer
} Knowledge;

// A chosen instruction.
typedef struct {
    const Action *action;
    Term number;
    Term read, written; // what it touches in memory
    const Op *op;       // that it helps to do; a call and a return have no action
} Deed;

typedef VEC(Deed) Deeds;

// The branches for when what was asked is true, and false. One of them may be NULL.
typedef struct {
    const Transfer *yes, *no;
} Answer;

typedef struct {
    const Estate *estate;
    Knowledge known;
    int cost;
    int bound;       // in a search: a way that would cost as much is of no interest
    unsigned locked; // registers
    Answer answer;
    Arena *arena;
    Deeds *deeds; // NULL while it is only a trial
} Plan;

// Changes the plan only if there is a way. `next`, which may be NULL, is what follows.
bool plan_operation(Plan *plan, const Op *op, const Op *next);

// Gets a value into a register, if there is a way.
bool plan_load(Plan *plan, int reg, Term term);

// What these cost, one after another, whatever the registers hold; INT_MAX if there is no way.
int cost_of_ops(const Estate *estate, const Op *ops, int count);

// Whether there is a way, for homes that are not assigned yet.
bool can_plan(const Repertoire *r, const Op *ops, int count);

// Leaves what both know.
void knowledge_meet(Knowledge *known, const Knowledge *other);
void knowledge_forget_home(Knowledge *known, const Repertoire *r, int home);
void knowledge_forget_register(Knowledge *known, int reg);
bool content_has(const Content *content, Term term);
void content_add_home(Content *content, int home);
