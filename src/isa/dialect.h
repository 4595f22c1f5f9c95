// A dialect: the lexical habits of one assembly language for a machine.
#pragma once

#include "base/binary.h"
#include "isa/machine.h"

typedef struct {
    const char *prefix, *suffix; // either may be empty
    int base;
} NumberStyle;

typedef struct {
    const char *name;
    Span meaning; // assembly text: a directive, perhaps with its first arguments
} DirectiveAlias;

typedef struct {
    const char *name;
    const IrExpr *value; // 64 bits, from one parameter of 64 bits
    bool is_loose;       // its operand is all of the expression after it
    // These say what the parameter is, if it is not the operand.
    bool is_indirect; // the address of a word that holds the operand
    bool is_relative; // that, less the address of the line
    bool is_paired;   // the parameter of the relative operator on the line that the operand labels
} PrefixOperator;

typedef struct {
    const char *spelling;
    Binary operation;
    int level;        // higher binds tighter
    char second_mark; // if it is two tokens
} OperatorRank;

struct Dialect {
    const char *name; // may be empty
    Strings endings;

    Strings comment_marks;                                            // never empty
    const char *block_comment_open, *block_comment_close, *separator; // may be NULL
    VEC(NumberStyle) number_styles; // the first is hexadecimal, and is used for printing
    bool refuses_leading_zeros, has_no_escapes;
    bool labels_ignore_case, mnemonics_match_case, registers_match_case,
        labels_differ_from_mnemonics;
    bool labels_need_no_colon; // in the first column
    bool labels_are_private;   // to their file, unless they are declared global
    char local_mark;           // 0: there are no local labels
    char here_mark;            // 0: only `.`

    bool commas_optional, blanks_optional;
    const char *omitted; // characters that instructions are written without
    VEC(Respelling) renames;

    VEC(DirectiveAlias) directives;
    VEC(PrefixOperator) operators;
    VEC(OperatorRank) precedence; // of every binary operator
    VEC(Span) preludes;
    Span padding; // the instruction that aligns code; nowhere: zeros do
};

// The dialect that names the ending of `path`, or else the default one.
const Dialect *machine_dialect_for(const Machine *machine, const char *path);

// Writes literal text of a spelling as this dialect has it. `is_first` says that
// it starts the instruction, and so may hold a renamed mnemonic.
void dialect_write_literal(Writer *out, const Dialect *dialect, const char *text, bool is_first);

void dialect_write_hex(Writer *out, const Dialect *dialect, uint64_t value, int digits);
