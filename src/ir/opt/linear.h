// A loop's counters, which are phis that each round adds a constant to, and the values that are
// linear in them. The loop has a preheader and a latch.
#pragma once

#include "ir/opt/loops.h"

enum { MOST_TERMS = 3 };

typedef struct {
    SsaValue *value;
    uint64_t factor;
} Term;

// scale * counter + terms + address + offset
typedef struct {
    SsaValue *counter;
    uint64_t scale, offset;
    Term terms[MOST_TERMS];
    int term_count;
    SsaValue *address;             // one that an access adds for nothing, or NULL
    int cost;                      // of computing it from the counter
    int linear_uses, address_uses; // by others of its kind, and by accesses
} Linear;

typedef struct {
    const Optimizer *o;
    const Loops *loops;
    const Loop *loop; // the last that was searched
    int value_count;
    Linear **linears; // by value
} Linears;

Linears new_linears(const Optimizer *o, const Loops *loops);

// Those of the loop's own blocks, counters first.
SsaValues find_linears(Linears *l, const Loop *loop);

// NULL if it was not among them.
Linear *linear_of(const Linears *l, const SsaValue *value);

// What each round adds to a value; NULL if it is no counter.
SsaValue *step_of(const Loops *loops, const Loop *loop, const SsaValue *value);

// Gives its phi.
SsaValue *add_loop_counter(SsaFunction *function, const Loop *loop, SsaValue *start,
                           SsaValue *step);
