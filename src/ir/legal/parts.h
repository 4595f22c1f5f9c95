// Arithmetic on numbers that are held in several words.
#pragma once

#include "ir/legal/legalizer.h"

// The lowest word first.
typedef struct {
    SsaValue **words;
    int count;
} Parts;

Parts parts_new(Legalizer *l, int count);

// For ADD, SUB, MUL, the bitwise operations, and shifts, whose count is the first word of `y`.
Parts parts_operate(Legalizer *l, IrOp op, Parts x, Parts y);

SsaValue *parts_compare(Legalizer *l, IrOp op, Parts x, Parts y);

// A word of copies of the top bit, or of zeros.
SsaValue *parts_filler(Legalizer *l, SsaValue *top, bool is_signed);
