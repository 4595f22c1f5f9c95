// The rules of algebra, which simplify.c applies to each operation in turn.
#pragma once

#include "ir/opt/pass.h"

typedef struct {
    SsaValue *value;
    uint32_t hash;
    int scope_end; // in the dominators' order
} Numbered;

typedef struct Simplifier Simplifier;
struct Simplifier {
    const Optimizer *o;
    SsaBuilder b;
    SsaDominators dominators;
    Numbered *table; // of the values so far, hashed
    size_t table_mask;
    int depth; // of rules within rules
};

// The simplest value that is known for an operation; a new one is appended.
SsaValue *simplified(Simplifier *s, IrOp op, int bits, SsaValue *a, SsaValue *b, SsaValue *c);

// What an operation is better written as, or NULL. Its operands are simplified, and of a commuting
// one any that is in no block is on the right. No value is wider than IR_MAX_BITS.
SsaValue *rewrite_arithmetic(Simplifier *s, const SsaValue *value); // algebra.c
SsaValue *rewrite_test(Simplifier *s, const SsaValue *value);       // compare.c
SsaValue *rewrite_select(Simplifier *s, const SsaValue *value);

// The opposite of a test from IR_EQ to IR_SLE.
SsaValue *opposite_test(Simplifier *s, const SsaValue *test);

// The bits that its shape shows to be 0.
uint64_t known_zeros(const SsaValue *value);

static inline bool can_use(const Simplifier *s, IrOp op) {
    return !s->o->is_legal || s->o->traits->costs[op];
}

static inline SsaValue *number_like(Simplifier *s, const SsaValue *value, uint64_t number) {
    return ssa_constant(s->b.function, value->bits, number);
}

static inline SsaValue *unary(Simplifier *s, IrOp op, SsaValue *a) {
    return simplified(s, op, a->bits, a, NULL, NULL);
}

static inline SsaValue *binary(Simplifier *s, IrOp op, SsaValue *a, SsaValue *b) {
    return simplified(s, op, ir_ops[op].is_test ? 1 : a->bits, a, b, NULL);
}

static inline SsaValue *with_number(Simplifier *s, IrOp op, SsaValue *a, uint64_t number) {
    return binary(s, op, a, number_like(s, a, number));
}

static inline SsaValue *resized(Simplifier *s, IrOp extension, SsaValue *a, int bits) {
    return bits == a->bits
               ? a
               : simplified(s, bits < a->bits ? IR_TRUNC : extension, bits, a, NULL, NULL);
}
