// The binary operators of descriptions and of assembly, and what they mean for
// numbers that have no width.
#pragma once

#include "base/text.h"

typedef enum {
    BINARY_NONE,
    BINARY_MUL,
    BINARY_DIV,
    BINARY_REM,
    BINARY_ADD,
    BINARY_SUB,
    BINARY_SHL,
    BINARY_SHR,
    BINARY_AND,
    BINARY_XOR,
    BINARY_OR,
    BINARY_EQ,
    BINARY_NE,
    BINARY_LT,
    BINARY_LE,
    BINARY_GT,
    BINARY_GE,
    BINARY_BOTH,
    BINARY_EITHER,
    BINARY_COUNT
} Binary;

typedef struct {
    const char *mark;
    int level; // higher binds tighter; 0 for BINARY_NONE
} BinaryInfo;

extern const BinaryInfo binary_info[BINARY_COUNT];

// BINARY_NONE if `mark` is no operator.
Binary binary_find(Text mark);

// False for a division by zero, a negative shift count, or a result that overflows.
bool wide_apply(Binary operation, Wide a, Wide b, Wide *result);
