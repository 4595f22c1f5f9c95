// Chooses how to branch on a comparison.
#pragma once

#include "codegen/select/probe.h"
#include "codegen/select/select.h"

typedef struct {
    Match match; // of the instruction that sets flags, or of the only branch if that compares
    Plan plan;
    bool is_negated;         // yes and no change places
    const IrExpr *predicate; // in place of a plan: holds of the flags just when the test does
} Comparison;

// The cheapest way to branch on a comparison of two trees. Its match has no rule if there is none.
Comparison find_comparison(Selector *s, const IrExpr *test);

// The same for making a conditional instruction depend on it.
Comparison find_predicate(Selector *s, const IrExpr *test);

// choice.c: those of the rules whose condition is that one, which may be NULL.
Rules rules_under(Selector *s, const Rules *rules, const IrExpr *predicate);
