// What C's operators make of values.
#pragma once

#include "debug/value.h"

enum { RANK_OR = 1, RANK_AND }; // the loosest two, which are the parser's business

typedef struct {
    const char *token;
    int rank;
    IrOp op, signed_op;
    bool is_swapped; // `op` takes the right operand first
} Operator;

// The binary one that the text starts with, or NULL.
const Operator *operator_at(const char *text);

Value apply_binary(Evaluation *e, const Operator *op, Value left, Value right);
Value apply_unary(Evaluation *e, char sign, Value value);
