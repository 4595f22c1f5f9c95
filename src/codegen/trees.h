// From SSA values to trees. A value that is used once, soon after, becomes part of
// its user's tree; any other gets a register. There a value narrower than a word is
// extended by its sign, or with zeros if it is one bit.
#pragma once

#include "codegen/select.h"

// What the bits of a word above a narrower value are.
typedef enum { ANY_BITS = 0, ZERO_BITS = 1, SIGN_BITS = 2 } Extension;

typedef struct {
    Selector *selector;
    const IrExpr **leaves; // by value: its register or constant, once it has one
    uint8_t *depths;       // by value: of its tree, if it is part of its user's; else 0
} Trees;

Trees trees_plan(Selector *s, const SsaFunction *function);

static inline Extension extension_in_register(int bits) {
    return bits == 1 ? ZERO_BITS : SIGN_BITS;
}

// The tree for a use of `value`.
const IrExpr *tree_of(Trees *t, const SsaValue *value, Extension wanted);
const IrExpr *test_of(Trees *t, const SsaValue *value);

// The tree that computes an operation or load, as it lies in a register.
const IrExpr *definition_of(Trees *t, const SsaValue *value);

// Of a load or store; `subscript` is NULL for a global.
const IrExpr *address_of(Trees *t, const SsaValue *access, const SsaValue *subscript, int bits);

// Gives the low `bits` of a word those upper bits.
const IrExpr *extend(Selector *s, const IrExpr *word, int bits, Extension wanted);
