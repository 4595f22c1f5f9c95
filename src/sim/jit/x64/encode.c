#include "sim/jit/x64/encode.h"

#include <assert.h>

enum {
    MAX_LENGTH = 15,
    REX = 0x40,
    REX_W = 0x48,
    TWO_BYTES = 0x0F00, // marks an opcode that starts with 0F
};

// One instruction with a ModRM byte.
typedef struct {
    int opcode, size;
    int reg; // a register, or more bits of the opcode
    X64Operand rm;
    bool is_reg_byte, is_rm_byte; // SPL to DIL need a REX prefix
    int immediate_size;
    uint64_t immediate;
} Encoding;

static uint8_t *put_number(uint8_t *at, uint64_t value, int size) {
    for (int i = 0; i < size; i++)
        *at++ = (uint8_t)(value >> 8 * i);
    return at;
}

static void write_number(X64 *x, uint64_t value, int size) {
    put_number((uint8_t *)writer_claim(x->out, (size_t)size), value, size);
}

static bool fits_byte(int64_t value) {
    return value == (int8_t)value;
}

static int32_t distance(const void *from, const void *to) {
    int64_t difference = (int64_t)((uintptr_t)to - (uintptr_t)from);
    assert(difference == (int32_t)difference);
    return (int32_t)difference;
}

static uint8_t *put_address(uint8_t *at, int reg, const X64Operand *rm) {
    int base = rm->reg & 7;
    int size = !rm->displacement && base != RBP ? 0 : fits_byte(rm->displacement) ? 1 : 4;
    int mode = size == 4 ? 2 : size;
    bool is_indexed = rm->kind == X64_INDEXED;
    *at++ = (uint8_t)(mode << 6 | reg << 3 | (is_indexed ? RSP : base));
    if (is_indexed)
        *at++ = (uint8_t)(__builtin_ctz((unsigned)rm->scale) << 6 | (rm->index & 7) << 3 | base);
    else if (base == RSP)
        *at++ = RSP << 3 | RSP;
    return put_number(at, (uint64_t)rm->displacement, size);
}

static ALWAYS_INLINE void encode(X64 *x, const Encoding *e) {
    const X64Operand *rm = &e->rm;
    const char *here = x64_here(x);
    uint8_t *start = (uint8_t *)writer_claim(x->out, MAX_LENGTH), *at = start;
    int rex = (e->size == 8) << 3 | (e->reg >> 3) << 2 | (rm->index >> 3) << 1 | rm->reg >> 3;
    if (e->size == 2)
        *at++ = 0x66;
    if (rex || (e->is_reg_byte && e->reg >= RSP) ||
        (e->is_rm_byte && rm->kind == X64_REGISTER && rm->reg >= RSP))
        *at++ = (uint8_t)(REX | rex);
    if (e->opcode & TWO_BYTES)
        *at++ = 0x0F;
    *at++ = (uint8_t)e->opcode;
    int reg = e->reg & 7;
    if (rm->kind == X64_REGISTER) {
        *at++ = (uint8_t)(0xC0 | reg << 3 | (rm->reg & 7));
    } else if (rm->kind == X64_NEAR) {
        *at++ = (uint8_t)(reg << 3 | RBP);
        const char *end = here + (at - start) + 4 + e->immediate_size;
        at = put_number(at, (uint64_t)distance(end, rm->target), 4);
    } else {
        at = put_address(at, reg, rm);
    }
    at = put_number(at, e->immediate, e->immediate_size);
    x->out->buffer.count -= (size_t)(MAX_LENGTH - (at - start));
}

// `opcode` is that of the byte-sized version; the next one serves all other sizes.
static void encode_pair(X64 *x, int opcode, int size, X64Register reg, X64Operand rm) {
    encode(x, &(Encoding){opcode + (size > 1), size, reg, rm, size == 1, size == 1});
}

static void encode_group(X64 *x, int opcode, int op, int size, X64Operand rm, int immediate_size,
                         uint64_t immediate) {
    encode(x, &(Encoding){opcode + (size > 1), size, op, rm, false, size == 1, immediate_size,
                          immediate});
}

// The opcode that writes to the register comes two after the one that reads it.
static void encode_either_way(X64 *x, int opcode, int size, X64Operand to, X64Operand from) {
    if (from.kind == X64_REGISTER)
        encode_pair(x, opcode, size, from.reg, to);
    else
        encode_pair(x, opcode + 2, size, to.reg, from);
}

// An instruction with its register in the low bits of the opcode.
static void encode_short(X64 *x, int opcode, int size, X64Register reg) {
    if (size == 8 || reg >= R8)
        write_number(x, (size == 8 ? REX_W : REX) | reg >> 3, 1);
    if (opcode & TWO_BYTES)
        write_number(x, 0x0F, 1);
    write_number(x, (uint64_t)opcode | (reg & 7), 1);
}

void x64_move(X64 *x, int size, X64Operand to, X64Operand from) {
    encode_either_way(x, 0x88, size, to, from);
}

void x64_move_constant(X64 *x, X64Register to, uint64_t constant) {
    int size = constant > UINT32_MAX ? 8 : 4;
    if (size == 8 && x64_is_immediate(size, constant)) {
        x64_store_immediate(x, size, x64_register(to), constant);
        return;
    }
    encode_short(x, 0xB8, size, to);
    write_number(x, constant, size);
}

void x64_store_immediate(X64 *x, int size, X64Operand to, uint64_t immediate) {
    encode_group(x, 0xC6, 0, size, to, MIN(size, 4), immediate);
}

void x64_zero_extend(X64 *x, X64Register to, int from_size, X64Operand from) {
    if (from_size >= 4)
        x64_move(x, from_size, x64_register(to), from);
    else
        encode(x, &(Encoding){0x0FB5 + from_size, 4, to, from, .is_rm_byte = from_size == 1});
}

void x64_sign_extend(X64 *x, int size, X64Register to, int from_size, X64Operand from) {
    int opcode = from_size == 4 ? 0x63 : 0x0FBD + from_size;
    encode(x, &(Encoding){opcode, size, to, from, .is_rm_byte = from_size == 1});
}

void x64_load_address(X64 *x, int size, X64Register to, X64Operand from) {
    encode(x, &(Encoding){0x8D, size, to, from});
}

void x64_arithmetic(X64 *x, X64Arithmetic op, int size, X64Operand to, X64Operand from) {
    encode_either_way(x, (int)op << 3, size, to, from);
}

void x64_arithmetic_immediate(X64 *x, X64Arithmetic op, int size, X64Operand to,
                              uint64_t immediate) {
    if (size > 1 && fits_byte(sign_extend(immediate, 8 * size)))
        encode_group(x, 0x82, op, size, to, 1, immediate);
    else
        encode_group(x, 0x80, op, size, to, MIN(size, 4), immediate);
}

void x64_test(X64 *x, int size, X64Operand a, X64Register b) {
    encode_pair(x, 0x84, size, b, a);
}

void x64_test_immediate(X64 *x, int size, X64Operand a, uint64_t immediate) {
    encode_group(x, 0xF6, 0, size, a, MIN(size, 4), immediate);
}

void x64_unary(X64 *x, X64Unary op, int size, X64Operand operand) {
    encode_group(x, 0xF6, op, size, operand, 0, 0);
}

void x64_shift(X64 *x, X64Shift op, int size, X64Operand operand, int count) {
    encode_group(x, 0xC0, op, size, operand, 1, (uint64_t)count);
}

void x64_shift_by_cl(X64 *x, X64Shift op, int size, X64Operand operand) {
    encode_group(x, 0xD2, op, size, operand, 0, 0);
}

void x64_multiply(X64 *x, int size, X64Register to, X64Operand by) {
    encode(x, &(Encoding){0x0FAF, size, to, by});
}

void x64_multiply_immediate(X64 *x, int size, X64Register to, X64Operand from, uint64_t immediate) {
    encode(x, &(Encoding){0x69, size, to, from, .immediate_size = 4, .immediate = immediate});
}

void x64_swap_bytes(X64 *x, int size, X64Register reg) {
    encode_short(x, 0x0FC8, size, reg);
}

void x64_spread_sign(X64 *x, int size) {
    encode_short(x, 0x99, size, RAX);
}

void x64_move_if(X64 *x, X64Condition condition, int size, X64Register to, X64Operand from) {
    encode(x, &(Encoding){0x0F40 + condition, size, to, from});
}

void x64_set_if(X64 *x, X64Condition condition, X64Operand byte) {
    encode(x, &(Encoding){0x0F90 + condition, 1, 0, byte, .is_rm_byte = true});
}

size_t x64_jump_ahead(X64 *x, X64Condition condition) {
    if (condition == X64_ALWAYS)
        write_number(x, 0xE9, 1);
    else
        write_number(x, 0x800F + ((uint64_t)condition << 8), 2);
    write_number(x, 0, 4);
    return x->out->buffer.count;
}

void x64_aim(X64 *x, size_t jump, const void *target) {
    put_number((uint8_t *)x->out->buffer.items + jump - 4,
               (uint64_t)distance(x->origin + jump, target), 4);
}

void x64_land(X64 *x, size_t jump) {
    x64_aim(x, jump, x64_here(x));
}

void x64_jump(X64 *x, X64Condition condition, const void *target) {
    int32_t short_distance = distance(x64_here(x) + 2, target);
    if (!fits_byte(short_distance)) {
        x64_aim(x, x64_jump_ahead(x, condition), target);
        return;
    }
    write_number(x, condition == X64_ALWAYS ? 0xEB : 0x70 + condition, 1);
    write_number(x, (uint64_t)short_distance, 1);
}

void x64_jump_through(X64 *x, X64Operand target) {
    encode(x, &(Encoding){0xFF, 4, 4, target});
}

void x64_push(X64 *x, X64Register reg) {
    encode_short(x, 0x50, 4, reg);
}

void x64_pop(X64 *x, X64Register reg) {
    encode_short(x, 0x58, 4, reg);
}

void x64_return(X64 *x) {
    write_number(x, 0xC3, 1);
}
