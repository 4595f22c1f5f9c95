// An encoder for the part of x86-64 that the translator uses. A size is 1, 2, 4 or 8
// bytes. Of two operands, at most one is in memory.
#pragma once

#include "base/writer.h"

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15
} X64Register;

typedef enum { X64_REGISTER, X64_MEMORY, X64_INDEXED, X64_NEAR } X64OperandKind;

// It is small, so that it is passed in registers.
typedef struct {
    uint8_t kind;
    uint8_t reg;   // or the base of an address
    uint8_t index; // not RSP
    uint8_t scale;
    int32_t displacement;
    const void *target; // X64_NEAR: memory within 2 GB of the code
} X64Operand;

static inline X64Operand x64_register(X64Register reg) {
    return (X64Operand){X64_REGISTER, reg};
}

static inline X64Operand x64_at(X64Register base, int32_t displacement) {
    return (X64Operand){X64_MEMORY, base, .displacement = displacement};
}

static inline X64Operand x64_indexed(X64Register base, X64Register index, int scale,
                                     int32_t displacement) {
    return (X64Operand){X64_INDEXED, base, index, scale, displacement};
}

static inline X64Operand x64_near(const void *target) {
    return (X64Operand){X64_NEAR, .target = target};
}

// These have the numbers that encode them. Flipping a condition's low bit negates it.
typedef enum {
    X64_ADD,
    X64_OR,
    X64_ADC,
    X64_SBB,
    X64_AND,
    X64_SUB,
    X64_XOR,
    X64_CMP
} X64Arithmetic;
typedef enum { X64_NOT = 2, X64_NEG, X64_MUL, X64_IMUL, X64_DIV, X64_IDIV } X64Unary;
typedef enum { X64_ROL, X64_SHL = 4, X64_SHR, X64_SAR = 7 } X64Shift;
typedef enum {
    X64_O,
    X64_NO,
    X64_B,
    X64_AE,
    X64_E,
    X64_NE,
    X64_BE,
    X64_A,
    X64_S,
    X64_NS,
    X64_P,
    X64_NP,
    X64_L,
    X64_GE,
    X64_LE,
    X64_G,
    X64_ALWAYS
} X64Condition;

// Code that is written to an in-memory writer, and is to run at `origin`.
typedef struct {
    Writer *out;
    const char *origin;
} X64;

static inline const char *x64_here(const X64 *x) {
    return x->origin + x->out->buffer.count;
}

// Whether an instruction of this size can have the constant as its immediate.
static inline bool x64_is_immediate(int size, uint64_t constant) {
    return size < 8 || (int64_t)constant == (int32_t)constant;
}

void x64_move(X64 *x, int size, X64Operand to, X64Operand from);
void x64_move_constant(X64 *x, X64Register to, uint64_t constant); // keeps the flags
void x64_store_immediate(X64 *x, int size, X64Operand to, uint64_t immediate);
void x64_zero_extend(X64 *x, X64Register to, int from_size, X64Operand from); // from any size
void x64_sign_extend(X64 *x, int size, X64Register to, int from_size, X64Operand from);
void x64_load_address(X64 *x, int size, X64Register to, X64Operand from);

void x64_arithmetic(X64 *x, X64Arithmetic op, int size, X64Operand to, X64Operand from);
void x64_arithmetic_immediate(X64 *x, X64Arithmetic op, int size, X64Operand to,
                              uint64_t immediate);
void x64_test(X64 *x, int size, X64Operand a, X64Register b);
void x64_test_immediate(X64 *x, int size, X64Operand a, uint64_t immediate);
void x64_unary(X64 *x, X64Unary op, int size, X64Operand operand);
void x64_shift(X64 *x, X64Shift op, int size, X64Operand operand, int count);
void x64_shift_by_cl(X64 *x, X64Shift op, int size, X64Operand operand);

// These take a size of 4 or 8.
void x64_multiply(X64 *x, int size, X64Register to, X64Operand by);
void x64_multiply_immediate(X64 *x, int size, X64Register to, X64Operand from, uint64_t immediate);
void x64_swap_bytes(X64 *x, int size, X64Register reg);
void x64_spread_sign(X64 *x, int size); // of RAX over RDX
void x64_move_if(X64 *x, X64Condition condition, int size, X64Register to, X64Operand from);

void x64_set_if(X64 *x, X64Condition condition, X64Operand byte);

void x64_jump(X64 *x, X64Condition condition, const void *target);
void x64_jump_through(X64 *x, X64Operand target);

// A jump ahead. It returns what x64_land takes to make it go to the next instruction.
size_t x64_jump_ahead(X64 *x, X64Condition condition);
void x64_aim(X64 *x, size_t jump, const void *target);
void x64_land(X64 *x, size_t jump);

void x64_push(X64 *x, X64Register reg);
void x64_pop(X64 *x, X64Register reg);
void x64_return(X64 *x);
