// Finds how a machine compares and branches. Flags can be defined in endless ways,
// so instead of reading their formulas, we try them: each instruction that sets
// flags is run with each branch on pairs of numbers that tell all relations apart.
#pragma once

#include "codegen/select.h"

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

typedef struct {
    Match match; // of the instruction that sets flags, or of the only branch if that compares
    Plan plan;
    bool is_negated; // yes and no change places
} Comparison;

// The cheapest way to branch on a comparison of two trees. Its match has no rule if there is none.
Comparison find_comparison(Selector *s, const IrExpr *test);
