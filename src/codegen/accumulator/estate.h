// Where the homes lie, and which actions can reach them or other memory.
#pragma once

#include "codegen/accumulator/ops.h"

typedef struct {
    const Repertoire *r;
    int fast_end;      // the homes from this one on are not among the virtual registers,
    SsaSymbol *others; // but here
} Estate;

Estate estate_of(const Repertoire *r, SsaSymbol *others);
Term address_of_home(const Estate *estate, int home);

// The words of the pointer of a term in memory, as they lie in memory themselves.
Term whole_pointer(const Estate *estate, Term memory);

// Gives `number`, which has `bits`, the form in which it is written, if the action can have it.
bool fit_number(const Action *action, Term *number, int bits);
// Whether the action reaches a home or memory, once its registers are ready, with `*number`.
bool can_reach(const Estate *estate, const Action *action, Term term, Term *number);
