// The decoder: a tree that narrows the forms down by their fixed bits.
#pragma once

#include "isa/instruction.h"

struct DecodeNode {
    int cell, shift, bits;      // what it tests; no bits in a leaf
    const DecodeNode *children; // one for each value
    Forms forms;                // of a leaf: the most specific first
};

// Whether some cells have the fixed bits of both.
bool forms_can_agree(const Form *a, const Form *b);

// The other forms that can agree with this one, in the order of their indices.
Forms form_rivals(Arena *arena, const Machine *machine, const Form *form);

// For qsort, of pointers to forms: the order in which the decoder tries them.
int forms_by_specificity(const void *left, const void *right);

// Builds the machine's decoder, and reports forms that share encodings.
void decoder_build(Arena *arena, Diags *diags, Machine *machine);

// Of two forms with compatible fixed bits, `specific` before `general`: carves the
// one out of the other, or reports cells that would be both.
void settle_overlap(Arena *arena, Diags *diags, const Machine *machine, const Forms *leaf,
                    const Form *specific, const Form *general);
