// Writes the x86-64 code for the values and plain effects of a block.
#include "sim/jit/x64/emitter.h"

static const X64Operand scratch = {X64_REGISTER, RAX};

static int word_size(int bits) {
    return bits <= 32 ? 4 : 8;
}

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

static bool is_in(Place place, int reg) {
    return place.kind == IN_REGISTER && place.reg == reg;
}

static bool is_immediate(Place place, int size) {
    return place.kind == IN_CONSTANT && x64_is_immediate(size, place.constant);
}

static void load(Emitter *e, X64Register to, Place from) {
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
    load(e, RAX, place);
    return scratch;
}

void emit_copy(void *context, Place to, Place from) {
    Emitter *e = context;
    if (to.kind == IN_REGISTER) {
        load(e, to.reg, from);
        return;
    }
    int size = slot_size(e, to.slot);
    if (is_immediate(from, size)) {
        x64_store_immediate(&e->x, size, operand_at(e, to), from.constant);
        return;
    }
    if (from.kind != IN_REGISTER)
        load(e, RAX, from);
    x64_move(&e->x, size, operand_at(e, to),
             from.kind == IN_REGISTER ? operand_at(e, from) : scratch);
}

static void finish_in(Emitter *e, X64Register result, X64Register work) {
    load(e, result, (Place){IN_REGISTER, work});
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
            load(e, RAX, a);
        x64_arithmetic(x, X64_CMP, size, a.kind == IN_REGISTER ? operand_at(e, a) : scratch,
                       operand_at(e, b));
    }
}

static X64Condition emit_test_at(Emitter *e, const Node *node, Place a, Place b) {
    static const X64Condition conditions[] = {
        [TEST_EQUAL] = X64_E,
        [TEST_BELOW] = X64_B,
        [TEST_LESS] = X64_L,
        [TEST_SUM_OVERFLOWS] = X64_O,
        [TEST_DIFFERENCE_OVERFLOWS] = X64_O,
        [TEST_DIFFERENCE_NEGATIVE] = X64_S,
        [TEST_SHARES_BITS] = X64_NE,
    };
    int size = node->test.bits / 8;
    Comparison now = {node->operands[0], node->operands[1], size}, before = e->comparison;
    e->comparison = (Comparison){0};
    if (node->test.kind == TEST_SHARES_BITS && is_immediate(b, size)) {
        x64_test_immediate(&e->x, size, operand_at(e, a), b.constant);
    } else if (node->test.kind == TEST_SHARES_BITS) {
        load(e, RAX, b);
        x64_test(&e->x, size, operand_at(e, a), RAX);
    } else if (node->test.kind == TEST_SUM_OVERFLOWS) {
        load(e, RAX, b);
        x64_arithmetic(&e->x, X64_ADD, size, scratch, operand_at(e, a));
    } else {
        if (now.a != before.a || now.b != before.b || now.size != before.size)
            emit_comparison(e, size, a, b);
        e->comparison = now;
    }
    return conditions[node->test.kind] ^ node->test.is_negated;
}

X64Condition emit_test(Emitter *e, const Node *node) {
    return emit_test_at(e, node, place_of(node->operands[0]), place_of(node->operands[1]));
}

static void emit_select(Emitter *e, const Node *node) {
    Place yes = place_of(node->operands[2]), no = place_of(node->operands[3]);
    X64Condition condition = emit_test(e, node);
    X64Register result = result_register(&e->allocator);
    if (is_in(yes, result)) {
        yes = no;
        condition ^= 1;
    } else {
        load(e, result, no);
    }
    x64_move_if(&e->x, condition, 8, result, readable(e, yes, 8));
}

X64Operand emit_address(Emitter *e, const Node *node) {
    Node *index = node->operands[0];
    X64Register reg = index ? (X64Register)operand_register(&e->allocator, index) : RAX,
                base = BASE;
    uint64_t displacement = node->address - (uintptr_t)base_address(e->linkage);
    if (!x64_is_immediate(8, displacement)) {
        x64_move_constant(&e->x, RAX, node->address);
        base = RAX;
        displacement = 0;
    }
    return index ? x64_indexed(base, reg, node->scale, (int32_t)displacement)
                 : x64_at(base, (int32_t)displacement);
}

static void emit_store(Emitter *e, const Node *node) {
    int size = node->bits / 8;
    Place value = place_of(node->operands[1]);
    if (is_immediate(value, size)) {
        x64_store_immediate(&e->x, size, emit_address(e, node), value.constant);
        return;
    }
    if (node->operands[0]) // first, since a constant does not keep its register
        operand_register(&e->allocator, node->operands[0]);
    X64Register reg = operand_register(&e->allocator, node->operands[1]);
    x64_move(&e->x, size, emit_address(e, node), x64_register(reg));
}

static void keep_low_bits(Emitter *e, X64Register reg, int bits) {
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

static void emit_add_carry(Emitter *e, const Node *node) {
    Place c = place_of(node->operands[2]);
    bool adds_if_clear = emit_test(e, node) != X64_B;
    X64Register result = result_register(&e->allocator);
    load(e, result, c);
    x64_arithmetic_immediate(&e->x, adds_if_clear ? X64_SBB : X64_ADC, word_size(node->bits),
                             x64_register(result), adds_if_clear ? UINT64_MAX : 0);
    keep_low_bits(e, result, node->bits);
    e->comparison = (Comparison){0};
}

static void emit_add_scaled(Emitter *e, const Node *node) {
    X64Register base = operand_register(&e->allocator, node->operands[0]);
    X64Register index = operand_register(&e->allocator, node->operands[1]);
    X64Register result = result_register(&e->allocator);
    x64_load_address(&e->x, word_size(node->bits), result,
                     x64_indexed(base, index, 1 << node->operands[2]->constant, 0));
    keep_low_bits(e, result, node->bits);
    e->comparison = (Comparison){0};
}

// Some operations have a form that leaves its operands alone, and spares a move.
static bool emit_three_operands(Emitter *e, const Node *node, X64Register result, Place a,
                                Place b) {
    int size = word_size(node->bits);
    bool is_sum_elsewhere = node->op == IR_ADD && a.kind == IN_REGISTER && !is_in(a, result);
    if (node->op == IR_AND && b.kind == IN_CONSTANT &&
        (b.constant == UINT8_MAX || b.constant == UINT16_MAX || b.constant == UINT32_MAX)) {
        x64_zero_extend(&e->x, result, bits_needed(b.constant) / 8, operand_at(e, a));
    } else if (node->op == IR_MUL && is_immediate(b, size)) {
        x64_multiply_immediate(&e->x, size, result, readable(e, a, size), b.constant);
    } else if (is_sum_elsewhere && is_immediate(b, size)) {
        x64_load_address(&e->x, size, result, x64_at(a.reg, (int32_t)b.constant));
    } else if (is_sum_elsewhere && b.kind == IN_REGISTER) {
        x64_load_address(&e->x, size, result, x64_indexed(a.reg, b.reg, 1, 0));
    } else {
        return false;
    }
    keep_low_bits(e, result, node->bits);
    return true;
}

static void emit_arithmetic(Emitter *e, const Node *node, Place a, Place b) {
    static const X64Arithmetic ops[IR_OP_COUNT] = {[IR_ADD] = X64_ADD,
                                                   [IR_SUB] = X64_SUB,
                                                   [IR_AND] = X64_AND,
                                                   [IR_OR] = X64_OR,
                                                   [IR_XOR] = X64_XOR};
    X64Register result = result_register(&e->allocator);
    if (is_in(b, result) && ir_ops[node->op].commutes) {
        Place other = a;
        a = b;
        b = other;
    }
    if (emit_three_operands(e, node, result, a, b))
        return;
    // A narrow sum leaves the zeros above it alone.
    bool is_narrow = node->op != IR_MUL && (node->bits == 8 || node->bits == 16);
    int size = is_narrow ? node->bits / 8 : word_size(node->bits);
    X64Register work = is_in(b, result) && !is_in(a, result) ? RAX : result;
    load(e, work, a);
    if (node->op == IR_MUL)
        x64_multiply(&e->x, size, work, readable(e, b, size));
    else if (is_immediate(b, size))
        x64_arithmetic_immediate(&e->x, ops[node->op], size, x64_register(work), b.constant);
    else
        x64_arithmetic(&e->x, ops[node->op], size, x64_register(work), readable(e, b, size));
    if (!is_narrow)
        keep_low_bits(e, work, node->bits);
    finish_in(e, result, work);
}

static void emit_shift(Emitter *e, const Node *node, Place a, Place b) {
    X64Shift op = node->op == IR_SHL ? X64_SHL : node->op == IR_LSHR ? X64_SHR : X64_SAR;
    int size = word_size(node->bits);
    if (b.kind == IN_CONSTANT) {
        X64Register result = result_register(&e->allocator);
        if (op == X64_SHL && b.constant == 1 && a.kind == IN_REGISTER) {
            x64_load_address(&e->x, size, result, x64_indexed(a.reg, a.reg, 1, 0));
        } else {
            load(e, result, a);
            x64_shift(&e->x, op, size, x64_register(result), (int)b.constant);
        }
        keep_low_bits(e, result, node->bits);
        return;
    }
    vacate_registers(&e->allocator, 1U << RCX);
    load(e, RAX, a);
    load(e, RCX, b);
    x64_shift_by_cl(&e->x, op, size, scratch);
    keep_low_bits(e, RAX, node->bits);
    finish_in(e, result_register(&e->allocator), RAX);
}

// RAX by RCX, into RAX. The host would trap on a divisor of 0, and on MIN / -1.
static void emit_division(Emitter *e, const Node *node) {
    X64 *x = &e->x;
    int size = node->bits / 8;
    bool is_signed = node->op == IR_SDIV || node->op == IR_SREM;
    bool is_remainder = node->op == IR_UREM || node->op == IR_SREM;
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

static void emit_double_width(Emitter *e, const Node *node, Place a, Place b) {
    vacate_registers(&e->allocator, 1U << RCX | 1U << RDX);
    load(e, RAX, a);
    load(e, RCX, b);
    if (node->op == IR_UMULH || node->op == IR_SMULH) {
        x64_unary(&e->x, node->op == IR_UMULH ? X64_MUL : X64_IMUL, 8, x64_register(RCX));
        finish_in(e, RAX, RDX);
    } else {
        emit_division(e, node);
    }
    finish_in(e, result_register(&e->allocator), RAX);
}

static void emit_sign_extension(Emitter *e, const Node *node, Place a) {
    int size = node->bits / 8, from_bits = node->operand_bits;
    X64Register result = result_register(&e->allocator);
    if (from_bits == 8 || from_bits == 16 || from_bits == 32) {
        x64_sign_extend(&e->x, size, result, from_bits / 8, operand_at(e, a));
        return;
    }
    load(e, result, a);
    x64_shift(&e->x, X64_SHL, size, x64_register(result), node->bits - from_bits);
    x64_shift(&e->x, X64_SAR, size, x64_register(result), node->bits - from_bits);
}

static void emit_operation(Emitter *e, const Node *node) {
    Place a = place_of(node->operands[0]);
    if (node->op == IR_SEXT)
        emit_sign_extension(e, node, a);
    else if (node->op >= IR_SHL)
        emit_shift(e, node, a, place_of(node->operands[1]));
    else if (node->op >= IR_UMULH && node->op <= IR_SREM)
        emit_double_width(e, node, a, place_of(node->operands[1]));
    else
        emit_arithmetic(e, node, a, place_of(node->operands[1]));
}

static void emit_shuffle(Emitter *e, const Node *node) {
    Place a = place_of(node->operands[0]);
    X64Register result = result_register(&e->allocator);
    load(e, result, a);
    if (node->kind == NODE_ROTATE)
        x64_shift(&e->x, X64_ROL, node->bits / 8, x64_register(result),
                  (int)node->operands[1]->constant);
    else if (node->bits == 16)
        x64_shift(&e->x, X64_ROL, 2, x64_register(result), 8);
    else
        x64_swap_bytes(&e->x, node->bits / 8, result);
}

void emit_node(Emitter *e, Node *node) {
    Allocator *allocator = &e->allocator;
    if (node->kind == NODE_OPERATION || node->kind == NODE_SWAP_BYTES || node->kind == NODE_ROTATE)
        e->comparison = (Comparison){0};
    switch (node->kind) {
    case NODE_OPERATION: emit_operation(e, node); break;
    case NODE_SWAP_BYTES:
    case NODE_ROTATE: emit_shuffle(e, node); break;
    case NODE_ADD_CARRY: emit_add_carry(e, node); break;
    case NODE_ADD_SCALED: emit_add_scaled(e, node); break;
    case NODE_SELECT: emit_select(e, node); break;
    case NODE_STORE: emit_store(e, node); break;
    case NODE_SET: assign_slot(allocator, node->slot, node->operands[0]); break;
    case NODE_TEST:
        x64_set_if(&e->x, emit_test(e, node), scratch);
        x64_zero_extend(&e->x, result_register(allocator), 1, scratch);
        break;
    case NODE_LOAD: {
        X64Operand address = emit_address(e, node);
        x64_zero_extend(&e->x, result_register(allocator), node->bits / 8, address);
        break;
    }
    case NODE_SET_TEST: {
        X64Condition condition = emit_test(e, node);
        vacate_slot(allocator, node->slot);
        x64_set_if(&e->x, condition, slot_operand(e->linkage, node->slot));
        break;
    }
    default: __builtin_unreachable();
    }
}
