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

enum { EDGE_COUNT = 8, BIT_TRIALS = 32, TRIAL_COUNT = EDGE_COUNT * EDGE_COUNT + 2 * BIT_TRIALS };

// A bit for each trial.
typedef UnsignedWide Trials;

typedef enum { EQUAL, BELOW, ABOVE, LESS, GREATER, RELATION_COUNT } Relation;

// What is known of the second number. A constant often allows a shorter plan.
typedef enum { ANY_NUMBER, NOT_NEGATIVE, NEGATIVE, ZERO, KNOWLEDGE_COUNT } Knowledge;

typedef struct {
    const Rule *rule;
    Trials taken;
} Outcome;

typedef VEC(Outcome) Outcomes;

// An instruction that takes the two numbers, and the branches that can follow it or be it.
typedef struct {
    const Rule *rule;
    int operands[2]; // the second is -1 if it compares with zero
    Trials possible; // those whose second number it can take
    Outcomes outcomes;
    Outcomes predicates; // of conditionals and flag readers, on first need; one for each condition
    bool has_predicates;
    const Plan *plans[RELATION_COUNT][KNOWLEDGE_COUNT];
} Probe;

typedef VEC(Probe *) Probes;

// Each kind is tried only if those before it will not do.
typedef enum {
    PROBES_HARMLESS,
    PROBES_DESTRUCTIVE, // they write a register
    PROBES_UNLIKELY,    // they do not even tell whether two numbers are equal
    PROBE_KIND_COUNT
} ProbeKind;

const Probes *probes_of(Compiler *c, ProbeKind kind);

// The two numbers of a trial.
const uint64_t *trial_numbers(Compiler *c, int trial);

// Whether it depends on nothing but flags, and changes none.
bool is_flag_branch(const Rule *branch);

const Plan *plan_for(Compiler *c, Probe *probe, Relation relation, Knowledge knowledge);

// The condition of the machine's conditionals or flag readers that holds after the probe just when
// the relation does, or with `is_negated` when it does not; or NULL.
const IrExpr *predicate_for(Compiler *c, Probe *probe, Relation relation, Knowledge knowledge,
                            bool is_negated);
