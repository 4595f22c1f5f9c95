// What the passes of legalisation share. They are listed in the order in which they run.
#pragma once

#include "ir/legal/legal.h"
#include "ir/ssa/edit.h"

typedef struct {
    SsaModule *module;
    const Traits *traits;
    int word;          // its bits
    bool only_narrows; // what fits a word is left as it is
    Map helpers;       // by name

    SsaBuilder *b;  // in the function at hand
    Arena *scratch; // lasts as long as that is
} Legalizer;

// Gives the low `bits` of a value those upper bits.
SsaValue *extend_low_bits(SsaBuilder *b, SsaValue *value, int bits, bool is_signed);

// The part of an access that has `bits`, from bit `low` of the value; and its address.
SsaAccess access_part(Legalizer *l, SsaAccess whole, int low, int bits, SsaValue **address);

static inline bool can_do(const Legalizer *l, IrOp op) {
    return l->traits->costs[op];
}

static inline bool has_access(const Legalizer *l, int bits) {
    return bits <= IR_MAX_BITS && l->traits->access_widths >> (bits - 1) & 1;
}

static inline int words_in(const Legalizer *l, int bits) {
    return (bits + l->word - 1) / l->word;
}

void lower_switches(Legalizer *l);
void expand_requests_and_operations(Legalizer *l);
void expand_operations(Legalizer *l);
void split_wide_values(Legalizer *l);
void widen_narrow_values(Legalizer *l);
void legalize_accesses(Legalizer *l);

// by_constant.c. These give NULL if the plain operation is better.
SsaValue *multiply_by_constant(Legalizer *l, SsaValue *x, uint64_t factor);
SsaValue *divide_by_constant(Legalizer *l, IrOp op, SsaValue *x, uint64_t divisor);

// helpers.c: functions for what takes a loop, or too much code. Each is made on first need.
typedef enum {
    HELP_MULTIPLY,
    HELP_MULTIPLY_HIGH,
    HELP_DIVIDE, // these two give the quotient and the remainder
    HELP_DIVIDE_SIGNED,
    HELP_SHIFT_LEFT, // the count is a word
    HELP_SHIFT_RIGHT,
    HELP_SHIFT_SIGNED,
    HELP_AND,
    HELP_PRINT,
    HELP_PRINT_SIGNED,
    HELP_PRINT_DIGITS,
    HELP_INPUT,
} Helper;

// Calls the helper for values of `bits`, a whole number of words. `second` may be NULL.
typedef struct {
    SsaValue *values[2];
} HelperResults;

HelperResults call_helper(Legalizer *l, SsaBuilder *b, Helper helper, int bits, SsaValue *first,
                          SsaValue *second);
