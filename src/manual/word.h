// An instruction's bits as people draw them: several cells as one word, the highest bit first.
#pragma once

#include "isa/machine.h"

// `count` cells of a form, from its cell `first`, in the order of the machine's memory.
typedef struct {
    int first, count;
} FormUnit;

// Steps to the form's next unit. A zeroed one is before the first.
bool form_next_unit(const Form *form, FormUnit *unit);

typedef struct {
    int cell, shift;
} BitPlace;

// Where bit `bit` of a unit lies.
BitPlace unit_bit_place(const Machine *machine, FormUnit unit, int bit);

typedef struct {
    enum { BIT_IS_FIXED, BIT_IS_FIELD, BIT_IS_IGNORED } role;
    int value;      // if it is fixed
    int field, bit; // if it is of a field
} FormBit;

FormBit form_bit(const Form *form, BitPlace place);

// The whole encoding with a character for each bit, as in `0001 ??dd, nnnn nnnn`.
void form_write_pattern(Writer *out, const Machine *machine, const Form *form);
