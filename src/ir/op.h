// The one set of operations, shared by instruction semantics and compiled
// programs. A value is an integer of 1 to 64 bits, held zero-extended; signedness
// belongs to the operation. Every operation is defined for all inputs.
#pragma once

#include "base/arena.h"
#include "base/bits.h"

enum { IR_MAX_BITS = 64 };

typedef enum {
    IR_CONST,
    IR_VAR,
    IR_LOAD,

    IR_NOT,
    IR_NEG,
    IR_ZEXT, // these three change the width, and never keep it
    IR_SEXT,
    IR_TRUNC,

    // Both operands have the width of the result.
    IR_ADD,
    IR_SUB,
    IR_MUL,
    IR_UMULH, // the high half of the double-width product
    IR_SMULH,
    IR_UDIV, // toward zero; x / 0 is 0, and MIN / -1 is MIN
    IR_SDIV,
    IR_UREM, // has the dividend's sign; x % 0 is x
    IR_SREM,
    IR_AND,
    IR_OR,
    IR_XOR,

    // The count is unsigned, of any width, and not masked: a large one shifts all bits out.
    IR_SHL,
    IR_LSHR,
    IR_ASHR,

    // Two operands of one width give one bit.
    IR_EQ,
    IR_NE,
    IR_ULT,
    IR_ULE,
    IR_SLT,
    IR_SLE,
    IR_ADD_OVERFLOWS, // as signed numbers
    IR_SUB_OVERFLOWS,

    IR_SELECT, // one bit, the value if it is 1, the value if it is 0

    IR_OP_COUNT
} IrOp;

typedef struct {
    const char *name;
    int operand_count;
    bool commutes, associates;
    bool is_test; // gives one bit, whatever the width of its operands
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

static inline bool ir_is_division(IrOp op) {
    return op >= IR_UDIV && op <= IR_SREM;
}

static inline bool ir_is_bitwise(IrOp op) {
    return op >= IR_AND && op <= IR_XOR;
}

static inline bool ir_is_shift(IrOp op) {
    return op >= IR_SHL && op <= IR_ASHR;
}

static inline bool ir_is_comparison(IrOp op) {
    return op >= IR_EQ && op <= IR_SLE;
}

// The comparison that holds just when this one does not, once the operands are swapped.
static inline IrOp ir_opposite(IrOp comparison) {
    static const IrOp opposites[IR_OP_COUNT] = {
        [IR_EQ] = IR_NE,   [IR_NE] = IR_EQ,   [IR_ULT] = IR_ULE,
        [IR_ULE] = IR_ULT, [IR_SLT] = IR_SLE, [IR_SLE] = IR_SLT,
    };
    return opposites[comparison];
}

// What an operation of one or two operands means. `bits` is the width of the
// result and `operand_bits` that of `a`. It is inline so that a caller with a
// constant `op` pays for that case alone.
static ALWAYS_INLINE uint64_t ir_apply(IrOp op, int bits, int operand_bits, uint64_t a,
                                       uint64_t b) {
    uint64_t mask = bit_mask(bits);
    int64_t signed_a = sign_extend(a, operand_bits), signed_b = sign_extend(b, operand_bits);
    switch (op) {
    case IR_NOT: return ~a & mask;
    case IR_NEG: return -a & mask;
    case IR_ZEXT: return a;
    case IR_SEXT: return (uint64_t)signed_a & mask;
    case IR_TRUNC: return a & mask;
    case IR_ADD: return (a + b) & mask;
    case IR_SUB: return (a - b) & mask;
    case IR_MUL: return (a * b) & mask;
    case IR_UMULH: return (uint64_t)((UnsignedWide)a * b >> bits);
    case IR_SMULH: return (uint64_t)((Wide)signed_a * signed_b >> bits) & mask;
    case IR_UDIV: return b ? a / b : 0;
    case IR_SDIV: return (!b ? 0 : signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b)) & mask;
    case IR_UREM: return b ? a % b : a;
    case IR_SREM: return !b ? a : signed_b == -1 ? 0 : (uint64_t)(signed_a % signed_b) & mask;
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_SHL: return b < 64 ? (a << b) & mask : 0;
    case IR_LSHR: return b < 64 ? a >> b : 0;
    case IR_ASHR: return (uint64_t)(signed_a >> MIN(b, 63)) & mask;
    case IR_EQ: return a == b;
    case IR_NE: return a != b;
    case IR_ULT: return a < b;
    case IR_ULE: return a <= b;
    case IR_SLT: return signed_a < signed_b;
    case IR_SLE: return signed_a <= signed_b;
    case IR_ADD_OVERFLOWS: return (~(a ^ b) & (a ^ (a + b))) >> (operand_bits - 1) & 1;
    case IR_SUB_OVERFLOWS: return ((a ^ b) & (a ^ (a - b))) >> (operand_bits - 1) & 1;
    default: __builtin_unreachable();
    }
}
