// Writes the x86-64 code for copies, tests and operations whose operands have their places.
#include "sim/jit/x64/emitter.h"

static const X64Operand scratch = {X64_REGISTER, RAX};

X64Operand slot_operand(const Linkage *linkage, Slot slot) {
    return x64_at(BASE, (int32_t)((linkage->state->slots + slot - base_address(linkage)) * 8));
}

// A flag is stored as one byte, and a wider load of it would have to wait for that store.
static int slot_size(const Emitter *e, Slot slot) {
    return is_flag_slot(e->linkage->machine, slot) ? 1 : 8;
}

static X64Operand operand_at(const Emitter *e, Place place) {
    return place.kind == IN_REGISTER ? x64_register(place.reg)
                                     : slot_operand(e->linkage, place.slot);
}

void emit_load(Emitter *e, X64Register to, Place from) {
    if (from.kind == IN_CONSTANT)
        x64_move_constant(&e->x, to, from.constant);
    else if (!is_in(from, to))
        x64_zero_extend(&e->x, to, from.kind == IN_SLOT ? slot_size(e, from.slot) : 8,
                        operand_at(e, from));
}

// A register or memory operand with the value; RAX if it has no fitting place.
static X64Operand readable(Emitter *e, Place place, int size) {
    if (place.kind == IN_REGISTER || (place.kind == IN_SLOT && slot_size(e, place.slot) >= size))
        return operand_at(e, place);
    emit_load(e, RAX, place);
    return scratch;
}

void emit_copy(void *context, Place to, Place from) {
    Emitter *e = context;
    if (to.kind == IN_REGISTER) {
        emit_load(e, to.reg, from);
        return;
    }
    int size = slot_size(e, to.slot);
    if (is_immediate(from, size)) {
        x64_store_immediate(&e->x, size, operand_at(e, to), from.constant);
        return;
    }
    if (from.kind != IN_REGISTER)
        emit_load(e, RAX, from);
    x64_move(&e->x, size, operand_at(e, to),
             from.kind == IN_REGISTER ? operand_at(e, from) : scratch);
}

static void emit_comparison(Emitter *e, int size, Place a, Place b) {
    X64 *x = &e->x;
    if (a.kind == IN_REGISTER && b.kind == IN_CONSTANT && !b.constant) {
        x64_test(x, size, operand_at(e, a), a.reg);
    } else if (is_immediate(b, size)) {
        x64_arithmetic_immediate(x, X64_CMP, size, readable(e, a, size), b.constant);
    } else if (b.kind == IN_CONSTANT) {
        x64_arithmetic(x, X64_CMP, size, operand_at(e, a), readable(e, b, size));
    } else {
        if (a.kind != IN_REGISTER)
            emit_load(e, RAX, a);
        x64_arithmetic(x, X64_CMP, size, a.kind == IN_REGISTER ? operand_at(e, a) : scratch,
                       operand_at(e, b));
    }
}

X64Condition test_condition(Test test) {
    static const X64Condition conditions[] = {
        [TEST_EQUAL] = X64_E,
        [TEST_BELOW] = X64_B,
        [TEST_LESS] = X64_L,
        [TEST_SUM_OVERFLOWS] = X64_O,
        [TEST_DIFFERENCE_OVERFLOWS] = X64_O,
        [TEST_DIFFERENCE_NEGATIVE] = X64_S,
        [TEST_SHARES_BITS] = X64_NE,
    };
    return conditions[test.kind] ^ test.is_negated;
}

X64Condition emit_test(Emitter *e, Test test, Place a, Place b) {
    int size = test.bits / 8;
    if (test.kind == TEST_SHARES_BITS && is_immediate(b, size)) {
        x64_test_immediate(&e->x, size, operand_at(e, a), b.constant);
    } else if (test.kind == TEST_SHARES_BITS) {
        emit_load(e, RAX, b);
        x64_test(&e->x, size, operand_at(e, a), RAX);
    } else if (test.kind == TEST_SUM_OVERFLOWS) {
        emit_load(e, RAX, b);
        x64_arithmetic(&e->x, X64_ADD, size, scratch, operand_at(e, a));
    } else {
        emit_comparison(e, size, a, b);
    }
    return test_condition(test);
}

X64Condition emit_mark_test(Emitter *e, int count, X64Operand marks) {
    x64_test_immediate(&e->x, count, marks, MARKS_THAT_TRAP * (bit_mask(8 * count) / UINT8_MAX));
    return X64_NE;
}

void emit_truth(Emitter *e, X64Condition condition, X64Register result) {
    x64_set_if(&e->x, condition, scratch);
    x64_zero_extend(&e->x, result, 1, scratch);
}

void emit_choice(Emitter *e, X64Condition condition, X64Register result, Place yes, Place no) {
    if (is_in(yes, result)) {
        yes = no;
        condition ^= 1;
    } else {
        emit_load(e, result, no);
    }
    x64_move_if(&e->x, condition, 8, result, readable(e, yes, 8));
}

X64Operand emit_address(Emitter *e, uintptr_t address, int index, int scale) {
    X64Register base = BASE;
    uint64_t displacement = address - (uintptr_t)base_address(e->linkage);
    if (!x64_is_immediate(8, displacement)) {
        x64_move_constant(&e->x, RAX, address);
        base = RAX;
        displacement = 0;
    }
    return index == NO_REGISTER ? x64_at(base, (int32_t)displacement)
                                : x64_indexed(base, index, scale, (int32_t)displacement);
}

void keep_low_bits(Emitter *e, X64Register reg, int bits) {
    X64Operand operand = x64_register(reg);
    if (bits == 8 || bits == 16) {
        x64_zero_extend(&e->x, reg, bits / 8, operand);
    } else if (bits < 32) {
        x64_arithmetic_immediate(&e->x, X64_AND, 4, operand, bit_mask(bits));
    } else if (bits > 32 && bits < 64) {
        x64_shift(&e->x, X64_SHL, 8, operand, 64 - bits);
        x64_shift(&e->x, X64_SHR, 8, operand, 64 - bits);
    }
}

// Some operations have a form that leaves its operands alone, and spares a move.
static bool emit_three_operands(Emitter *e, Operation o, X64Register result, Place a, Place b) {
    int size = word_size(o.bits);
    bool is_sum_elsewhere = o.op == IR_ADD && a.kind == IN_REGISTER && !is_in(a, result);
    if (o.op == IR_AND && b.kind == IN_CONSTANT &&
        (b.constant == UINT8_MAX || b.constant == UINT16_MAX || b.constant == UINT32_MAX)) {
        x64_zero_extend(&e->x, result, bits_needed(b.constant) / 8, operand_at(e, a));
    } else if (o.op == IR_MUL && is_immediate(b, size)) {
        x64_multiply_immediate(&e->x, size, result, readable(e, a, size), b.constant);
    } else if (is_sum_elsewhere && is_immediate(b, size)) {
        x64_load_address(&e->x, size, result, x64_at(a.reg, (int32_t)b.constant));
    } else if (is_sum_elsewhere && b.kind == IN_REGISTER) {
        x64_load_address(&e->x, size, result, x64_indexed(a.reg, b.reg, 1, 0));
    } else {
        return false;
    }
    keep_low_bits(e, result, o.bits);
    return true;
}

static void emit_arithmetic(Emitter *e, Operation o, X64Register result, Place a, Place b) {
    static const X64Arithmetic ops[IR_OP_COUNT] = {[IR_ADD] = X64_ADD,
                                                   [IR_SUB] = X64_SUB,
                                                   [IR_AND] = X64_AND,
                                                   [IR_OR] = X64_OR,
                                                   [IR_XOR] = X64_XOR};
    if (is_in(b, result) && ir_ops[o.op].commutes) {
        Place other = a;
        a = b;
        b = other;
    }
    if (emit_three_operands(e, o, result, a, b))
        return;
    // A narrow sum leaves the zeros above it alone.
    bool is_narrow = o.op != IR_MUL && (o.bits == 8 || o.bits == 16);
    int size = is_narrow ? o.bits / 8 : word_size(o.bits);
    X64Register work = is_in(b, result) && !is_in(a, result) ? RAX : result;
    emit_load(e, work, a);
    if (o.op == IR_MUL)
        x64_multiply(&e->x, size, work, readable(e, b, size));
    else if (is_immediate(b, size))
        x64_arithmetic_immediate(&e->x, ops[o.op], size, x64_register(work), b.constant);
    else
        x64_arithmetic(&e->x, ops[o.op], size, x64_register(work), readable(e, b, size));
    if (!is_narrow)
        keep_low_bits(e, work, o.bits);
    emit_load(e, result, in_register(work));
}

static void emit_shift(Emitter *e, Operation o, X64Register result, Place a, Place b) {
    X64Shift op = o.op == IR_SHL ? X64_SHL : o.op == IR_LSHR ? X64_SHR : X64_SAR;
    int size = word_size(o.bits);
    if (b.kind == IN_CONSTANT) {
        if (op == X64_SHL && b.constant == 1 && a.kind == IN_REGISTER) {
            x64_load_address(&e->x, size, result, x64_indexed(a.reg, a.reg, 1, 0));
        } else {
            emit_load(e, result, a);
            x64_shift(&e->x, op, size, x64_register(result), (int)b.constant);
        }
        keep_low_bits(e, result, o.bits);
        return;
    }
    emit_load(e, RAX, a);
    emit_load(e, RCX, b);
    x64_shift_by_cl(&e->x, op, size, scratch);
    keep_low_bits(e, RAX, o.bits);
    emit_load(e, result, in_register(RAX));
}

// RAX by RCX, into RAX. The host would trap on a divisor of 0, and on MIN / -1.
static void emit_division(Emitter *e, Operation o) {
    X64 *x = &e->x;
    int size = o.bits / 8;
    bool is_signed = o.op == IR_SDIV || o.op == IR_SREM;
    bool is_remainder = o.op == IR_UREM || o.op == IR_SREM;
    X64Operand divisor = x64_register(RCX), high = x64_register(RDX);
    x64_load_address(x, size, RDX, x64_at(RCX, is_signed));
    x64_arithmetic_immediate(x, X64_CMP, size, high, is_signed);
    size_t to_odd_case = x64_jump_ahead(x, X64_BE);
    if (is_signed)
        x64_spread_sign(x, size);
    else
        x64_move_constant(x, RDX, 0);
    x64_unary(x, is_signed ? X64_IDIV : X64_DIV, size, divisor);
    if (is_remainder)
        x64_move(x, size, scratch, high);
    size_t to_end = x64_jump_ahead(x, X64_ALWAYS);
    // For 0 and -1 alike, the quotient is a * b, and the remainder a & ~b.
    x64_land(x, to_odd_case);
    if (is_remainder) {
        x64_unary(x, X64_NOT, size, divisor);
        x64_arithmetic(x, X64_AND, size, scratch, divisor);
    } else {
        x64_multiply(x, size, RAX, divisor);
    }
    x64_land(x, to_end);
}

static void emit_double_width(Emitter *e, Operation o, X64Register result, Place a, Place b) {
    emit_load(e, RAX, a);
    emit_load(e, RCX, b);
    if (o.op == IR_UMULH || o.op == IR_SMULH) {
        x64_unary(&e->x, o.op == IR_UMULH ? X64_MUL : X64_IMUL, 8, x64_register(RCX));
        emit_load(e, RAX, in_register(RDX));
    } else {
        emit_division(e, o);
    }
    emit_load(e, result, in_register(RAX));
}

static void emit_sign_extension(Emitter *e, Operation o, X64Register result, Place a) {
    int size = o.bits / 8, from_bits = o.operand_bits;
    if (from_bits == 8 || from_bits == 16 || from_bits == 32) {
        x64_sign_extend(&e->x, size, result, from_bits / 8, operand_at(e, a));
        return;
    }
    emit_load(e, result, a);
    x64_shift(&e->x, X64_SHL, size, x64_register(result), o.bits - from_bits);
    x64_shift(&e->x, X64_SAR, size, x64_register(result), o.bits - from_bits);
}

static bool is_double_width(Operation o) {
    return o.op >= IR_UMULH && o.op <= IR_SREM;
}

uint32_t registers_spoiled(Operation o, Place b) {
    if (is_double_width(o))
        return 1U << RCX | 1U << RDX;
    return o.op >= IR_SHL && b.kind != IN_CONSTANT ? 1U << RCX : 0;
}

void emit_operation(Emitter *e, Operation o, X64Register result, Place a, Place b) {
    if (o.op == IR_SEXT)
        emit_sign_extension(e, o, result, a);
    else if (o.op >= IR_SHL)
        emit_shift(e, o, result, a, b);
    else if (is_double_width(o))
        emit_double_width(e, o, result, a, b);
    else
        emit_arithmetic(e, o, result, a, b);
}
