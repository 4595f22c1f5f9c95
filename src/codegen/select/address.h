// Addresses that only the assembler or the linker will know, as leaves of trees.
#pragma once

#include "codegen/select/select.h"

// A part of an address, moved `up` that many bits. In a tree it is a load from `mark`, which
// the IR's builders leave alone.
struct Address {
    IrArray mark;
    SsaSymbol *symbol; // or else:
    JumpTable *table;
    int64_t offset;
    AddressPart part;
    int up;
    int word_bits;
};

static inline const Address *address_in(const IrExpr *tree) {
    return tree->op == IR_LOAD && tree->array->kind == IR_TABLE ? (const Address *)tree->array
                                                                : NULL;
}

// Trees that put the address together from such parts as the machine's instructions take.
const IrExpr *tree_address(Selector *s, SsaSymbol *symbol, int64_t offset);
const IrExpr *tree_table(Selector *s, JumpTable *table);

// Whether a pattern of one number is the leaf, if the part is written for that, with a sign or not.
bool address_fits(const Address *address, const Form *form, const IrExpr *pattern, int operand,
                  bool *is_signed);

// Gives the step the reference that the match has.
void refer_to_address(Selector *s, const Match *match, Step *step);
