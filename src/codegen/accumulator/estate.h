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

// Whether a fixed address has to be put in registers, since no load or no store takes one.
static inline bool takes_registers(const Repertoire *r, Term term) {
    return !has_fixed_addresses(r) &&
           (term.kind == TERM_HOME || (term.kind == TERM_MEMORY && !term.is_patched &&
                                       !term.homes[POINTER_LOW] && !term.homes[INDEX]));
}
// The word of such an address that starts at bit `shift`.
Term address_word(const Estate *estate, Term term, int shift);

// Gives `number` the form in which it is written, if the action can have it for an operand.
bool fit_word(const Repertoire *r, const Action *action, Term *number);
// Whether the action reaches a home or memory, once its registers are ready, with `*number`.
bool can_reach(const Estate *estate, const Action *action, Term term, Term *number);
