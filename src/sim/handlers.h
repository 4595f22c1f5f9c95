// The interpreter's handlers. Going from one to the next costs more than most operations do, so
// each pair of common operations has a handler that does both.
#pragma once

#include "sim/routine.h"

// Kinds of operation: the codes, and these common cases of some.
enum { LOAD_BYTE = OP_CODE_COUNT, STORE_BYTE, LOAD_WORD, STORE_WORD, KIND_COUNT };

// A macro cannot be used within itself, so the second of a pair has a list of its own.
// clang-format off
#define FIRST_KINDS(X)                                                                             \
    X(OP_MOVE) X(IR_NOT) X(IR_TRUNC) X(IR_ADD) X(IR_SUB) X(IR_AND) X(IR_OR) X(IR_XOR) X(IR_SHL)    \
    X(IR_LSHR) X(IR_EQ) X(IR_NE) X(IR_ULT) X(IR_ULE) X(IR_ADD_OVERFLOWS) X(LOAD_BYTE)              \
    X(STORE_BYTE) X(LOAD_WORD) X(OP_JUMP_UNLESS) X(OP_LEAVE_IF) X(OP_LEAVE_UNLESS)
#define SECOND_KINDS(X, first)                                                                     \
    X(first, OP_MOVE) X(first, IR_TRUNC) X(first, IR_ADD) X(first, IR_SUB) X(first, IR_OR)         \
    X(first, IR_XOR) X(first, IR_SHL) X(first, IR_LSHR) X(first, IR_EQ) X(first, IR_ULT)           \
    X(first, IR_ADD_OVERFLOWS) X(first, LOAD_BYTE) X(first, STORE_BYTE) X(first, LOAD_WORD)        \
    X(first, OP_JUMP_UNLESS) X(first, OP_END) X(first, OP_LEAVE_IF) X(first, OP_LEAVE_UNLESS)
// clang-format on

// A single operation's handler has the number of its kind, and the pairs follow.
#define PAIR_NAME(first, second) PAIR_##first##_##second,
#define PAIR_NAMES(first) SECOND_KINDS(PAIR_NAME, first)
enum { BEFORE_PAIRS = KIND_COUNT - 1, FIRST_KINDS(PAIR_NAMES) HANDLER_COUNT };

// Gives each operation its handler, so that a routine can be entered anywhere.
void choose_handlers(Op *ops, int count);
