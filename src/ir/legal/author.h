// A small vocabulary for writing helpers in the SSA form.
#pragma once

#include "ir/legal/legalizer.h"

enum { MAX_CARRIED = 4 };

typedef struct {
    Legalizer *l;
    SsaBuilder *b;
    int bits;
    SsaValue *x, *y; // its parameters
} Author;

// A block where paths meet, each bringing its own `values`.
typedef struct {
    SsaBlock *block;
    SsaValue *values[MAX_CARRIED];
} Meeting;

static inline void go_to(Author *a, Meeting *meeting, SsaValue *const values[MAX_CARRIED]) {
    if (!meeting->block) {
        SsaBuilder there = {a->b->function, ssa_new_block(a->b->function), a->b->span};
        meeting->block = there.block;
        for (int i = 0; i < MAX_CARRIED && values[i]; i++)
            meeting->values[i] = ssa_phi(&there, values[i]->bits);
    }
    ssa_jump(a->b, meeting->block);
    for (int i = 0; i < MAX_CARRIED && values[i]; i++)
        meeting->values[i]->operands[meeting->values[i]->operand_count - 1] = values[i];
}

#define GO_TO(a, meeting, ...) go_to(a, meeting, (SsaValue *[MAX_CARRIED]){__VA_ARGS__})

// Goes on where the test holds, and gives the block where it does not.
static inline SsaBlock *if_so(Author *a, SsaValue *test) {
    SsaBlock *yes = ssa_new_block(a->b->function), *no = ssa_new_block(a->b->function);
    ssa_branch(a->b, test, yes, no);
    a->b->block = yes;
    return no;
}

#define GO_TO_IF(a, test, meeting, ...)                                                            \
    do {                                                                                           \
        SsaBlock *otherwise = if_so(a, test);                                                      \
        GO_TO(a, meeting, __VA_ARGS__);                                                            \
        (a)->b->block = otherwise;                                                                 \
    } while (0)

// Goes to a meeting, and on from there.
#define ENTER(a, meeting, ...) (GO_TO(a, meeting, __VA_ARGS__), (a)->b->block = (meeting)->block)

static inline SsaValue *number(const Author *a, uint64_t value) {
    return ssa_constant(a->b->function, a->bits, value);
}

static inline SsaValue *apply(const Author *a, IrOp op, SsaValue *left, SsaValue *right) {
    return ssa_binary(a->b, op, left, right);
}

static inline SsaValue *with(const Author *a, IrOp op, SsaValue *left, uint64_t right) {
    return ssa_with_constant(a->b, op, left, right);
}

static inline void give(const Author *a, SsaValue *first, SsaValue *second) {
    ssa_return(a->b, (SsaValue *[]){first, second});
}

static inline SsaValue *is_negative(const Author *a, SsaValue *value) {
    return with(a, IR_SLT, value, 0);
}

static inline SsaValue *unless(const Author *a, SsaValue *test) {
    return ssa_unary(a->b, IR_NOT, test);
}

static inline SsaValue *twice(const Author *a, SsaValue *value) {
    return with(a, IR_SHL, value, 1);
}

// By a branch, which all machines have.
static inline SsaValue *add_if(Author *a, SsaValue *test, SsaValue *value, SsaValue *amount) {
    Meeting after = {0};
    GO_TO_IF(a, unless(a, test), &after, value);
    ENTER(a, &after, apply(a, IR_ADD, value, amount));
    return after.values[0];
}
