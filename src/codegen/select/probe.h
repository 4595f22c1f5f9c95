// Finds how a machine compares and branches. Flags can be defined in endless ways,
// so instead of reading their formulas, we try them: each instruction that sets
// flags is run with each branch on pairs of numbers that tell all relations apart.
#pragma once

#include "codegen/compiler.h"

enum { MAX_PLAN_BRANCHES = 3, GO_TO_YES = -1, GO_TO_NO = -2 };

typedef struct {
    const Rule *rule, *opposite;
    int taken, otherwise; // a later branch of the plan, or GO_TO_YES or GO_TO_NO
} PlannedBranch;

typedef struct {
    int count; // 0: there is no way
    int cost;
    PlannedBranch branches[MAX_PLAN_BRANCHES];
} Plan;

// A bit for each trial.
typedef UnsignedWide Trials;

typedef enum { EQUAL, BELOW, ABOVE, LESS, GREATER, RELATION_COUNT } Relation;

// What is known of the second number. A constant often allows a shorter plan.
typedef enum { ANY_NUMBER, NOT_NEGATIVE, NEGATIVE, ZERO, KNOWLEDGE_COUNT } Knowledge;

typedef struct {
    const Rule *rule;
    Trials taken;
} Outcome;

// An instruction that takes the two numbers, and the branches that can follow it or be it.
typedef struct {
    const Rule *rule;
    int operands[2]; // the second is -1 if it compares with zero
    Trials possible; // those whose second number it can take
    VEC(Outcome) outcomes;
    const Plan *plans[RELATION_COUNT][KNOWLEDGE_COUNT];
} Probe;

typedef VEC(Probe *) Probes;

// Those that write a register are a last resort, so they are tried apart, on first need.
const Probes *probes_of(Compiler *c, bool are_destructive);

const Plan *plan_for(Compiler *c, Probe *probe, Relation relation, Knowledge knowledge);
