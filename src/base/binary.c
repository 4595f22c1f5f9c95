#include "base/binary.h"

const BinaryInfo binary_info[BINARY_COUNT] = {
    [BINARY_MUL] = {"*", 9},  [BINARY_DIV] = {"/", 9},   [BINARY_REM] = {"%", 9},
    [BINARY_ADD] = {"+", 8},  [BINARY_SUB] = {"-", 8},   [BINARY_SHL] = {"<<", 7},
    [BINARY_SHR] = {">>", 7}, [BINARY_AND] = {"&", 6},   [BINARY_XOR] = {"^", 5},
    [BINARY_OR] = {"|", 4},   [BINARY_EQ] = {"==", 3},   [BINARY_NE] = {"!=", 3},
    [BINARY_LT] = {"<", 3},   [BINARY_LE] = {"<=", 3},   [BINARY_GT] = {">", 3},
    [BINARY_GE] = {">=", 3},  [BINARY_BOTH] = {"&&", 2}, [BINARY_EITHER] = {"||", 1},
};

Binary binary_find(Text mark) {
    for (size_t i = 1; i < BINARY_COUNT; i++)
        if (*mark.start == *binary_info[i].mark && text_is(mark, binary_info[i].mark))
            return (Binary)i;
    return BINARY_NONE;
}

enum { LONGEST_SHIFT = 126 };

bool wide_apply(Binary operation, Wide a, Wide b, Wide *result) {
    bool divides = operation == BINARY_DIV || operation == BINARY_REM;
    bool shifts = operation == BINARY_SHL || operation == BINARY_SHR;
    if ((divides && b == 0) || (shifts && b < 0))
        return false;
    switch (operation) {
    case BINARY_MUL: return !__builtin_mul_overflow(a, b, result);
    case BINARY_ADD: return !__builtin_add_overflow(a, b, result);
    case BINARY_SUB: return !__builtin_sub_overflow(a, b, result);
    case BINARY_SHL:
        return !__builtin_mul_overflow(a, (Wide)1 << MIN(b, LONGEST_SHIFT), result) &&
               (b <= LONGEST_SHIFT || !a);
    case BINARY_DIV:
        if (b == -1)
            return !__builtin_sub_overflow(0, a, result);
        *result = a / b;
        break;
    case BINARY_REM: *result = b == -1 ? 0 : a % b; break;
    case BINARY_SHR: *result = a >> MIN(b, LONGEST_SHIFT + 1); break;
    case BINARY_AND: *result = a & b; break;
    case BINARY_XOR: *result = a ^ b; break;
    case BINARY_OR: *result = a | b; break;
    case BINARY_EQ: *result = a == b; break;
    case BINARY_NE: *result = a != b; break;
    case BINARY_LT: *result = a < b; break;
    case BINARY_LE: *result = a <= b; break;
    case BINARY_GT: *result = a > b; break;
    case BINARY_GE: *result = a >= b; break;
    case BINARY_BOTH: *result = a && b; break;
    default: *result = a || b; break;
    }
    return true;
}
