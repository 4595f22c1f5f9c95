// A field that may name the program counter is no subscript of a register file: semantics test it
// against each code in turn. These know such tests for the one access that they stand for.
#pragma once

#include "isa/machine.h"

// The field whose register the expression reads, or -1.
int field_read_by(const Form *form, const IrExpr *e);

typedef struct {
    int field;
    size_t length; // in statements; 0 if they are no such thing
    const IrExpr *value;
} FieldWrite;
// Of the statements from number `first` on.
FieldWrite field_written_by(const Form *form, const IrBody *body, size_t first);
