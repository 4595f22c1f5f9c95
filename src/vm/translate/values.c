// Works out expressions. Signed and rare operations are rewritten with the common ones.
#include "vm/translate/coder.h"

Bytes cannot_code(Coder *c, const char *what, int count) {
    c->problem = c->problem ? c->problem : what;
    return number_bytes(0, count);
}

Bytes result_place(Coder *c, int count, const Bytes *hint, const Bytes *a, const Bytes *b) {
    Bytes place = new_temporaries(c, count);
    for (int i = 0; hint && i < MIN(count, hint->count); i++) {
        bool is_safe = true;
        for (int later = i + 1; later < count; later++)
            is_safe &= !overwrites(c, hint->bytes[i], byte_of(a, later)) &&
                       !overwrites(c, hint->bytes[i], byte_of(b, later));
        // A result may pass on an operand's byte unchanged.
        for (int earlier = 0; earlier < i; earlier++)
            is_safe &= !overwrites(c, hint->bytes[i], byte_of(a, earlier)) &&
                       !overwrites(c, hint->bytes[i], byte_of(b, earlier));
        place.bytes[i] = is_safe ? hint->bytes[i] : place.bytes[i];
    }
    return place;
}

static Bytes combine(Coder *c, IrOp op, Bytes a, Bytes b, const Bytes *hint) {
    int neutral = op == IR_AND ? 0xFF : 0;
    Bytes result = result_place(c, a.count, hint, &a, &b);
    for (int i = 0; i < a.count; i++) {
        bool is_swapped = a.bytes[i].kind == BYTE_NUMBER;
        Byte x = (is_swapped ? b : a).bytes[i], y = (is_swapped ? a : b).bytes[i];
        if (x.kind == BYTE_NUMBER) {
            result.bytes[i] = number(ir_apply(op, 8, 8, (uint64_t)x.n, (uint64_t)y.n));
        } else if (is_number(y, neutral)) {
            result.bytes[i] = x;
        } else if (op != IR_XOR && is_number(y, neutral ^ 0xFF)) {
            result.bytes[i] = y;
        } else {
            load_a(c, x);
            emit_with(c, op == IR_AND ? "and" : op == IR_OR ? "ora" : "eor", y);
            emit_with(c, "sta", result.bytes[i]);
        }
    }
    return result;
}

Bytes cut_to(Coder *c, Bytes value, int bits, const Bytes *hint) {
    if (bits >= 8 * value.count || value.bytes[value.count - 1].kind == BYTE_CARRY)
        return value;
    return combine(c, IR_AND, addressable(c, value), number_bytes(bit_mask(bits), value.count),
                   hint);
}

static Bytes read_variable(Coder *c, const IrVar *var, int count) {
    const Abi *abi = c->abi;
    Bytes value;
    if (var->storage == IR_LOCAL) {
        value = c->locals[var->index].count ? c->locals[var->index] : number_bytes(0, count);
    } else if (var == &abi->machine->pc->var) {
        value = c->now.pc.count ? c->now.pc : c->next;
    } else if (var == &abi->stack_pointer->var) {
        value = new_temporaries(c, 2);
        emit_with(c, "stx", value.bytes[1]);
        emit_implied(c, "tsx");
        emit_with(c, "stx", value.bytes[0]);
        emit_with(c, "ldx", value.bytes[1]);
    } else {
        return cannot_code(c, "a register that is no `variable`", count);
    }
    value.count = count;
    return value;
}

static Bytes choose(Coder *c, const IrExpr *e, int count) {
    Bytes result = new_temporaries(c, count);
    int other = new_label(&c->listing), end = new_label(&c->listing);
    free_carry(c);
    branch_if(c, e->operands[0], false, other);
    copy_bytes(c, &result, evaluate_bytes(c, e->operands[1], count, &result));
    emit_branch(c, "jmp", end);
    emit_label(c, other);
    copy_bytes(c, &result, evaluate_bytes(c, e->operands[2], count, &result));
    emit_label(c, end);
    return result;
}

static const IrExpr *is_negative(Arena *arena, const IrExpr *e) {
    return ir_slice(arena, e, e->bits - 1, 1);
}

static const IrExpr *negated_if(Arena *arena, const IrExpr *test, const IrExpr *e) {
    return ir_select(arena, test, ir_unary(arena, IR_NEG, e), e);
}

static const IrExpr *signed_division(Arena *arena, const IrExpr *e) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    const IrExpr *sign = is_negative(arena, e->op == IR_SREM ? a : ir_binary(arena, IR_XOR, a, b));
    return negated_if(arena, sign,
                      ir_binary(arena, e->op == IR_SREM ? IR_UREM : IR_UDIV,
                                negated_if(arena, is_negative(arena, a), a),
                                negated_if(arena, is_negative(arena, b), b)));
}

// NULL if the operation is a common one, or too wide.
static const IrExpr *rewritten(Arena *arena, const IrExpr *e) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    const IrExpr *sign = ir_const(arena, e->bits, (uint64_t)1 << (a->bits - 1));
    const IrExpr *x;
    switch (e->op) {
    case IR_SEXT:
        x = ir_binary(arena, IR_XOR, ir_resize(arena, a, e->bits, false), sign);
        return ir_binary(arena, IR_SUB, x, sign);
    case IR_ASHR:
        x = ir_unary(arena, IR_NEG, ir_resize(arena, is_negative(arena, a), e->bits, false));
        return ir_binary(arena, IR_XOR,
                         ir_binary(arena, IR_LSHR, ir_binary(arena, IR_XOR, a, x), b), x);
    case IR_UMULH:
    case IR_SMULH:
        if (2 * e->bits > IR_MAX_BITS)
            return NULL;
        x = ir_binary(arena, IR_MUL, ir_resize(arena, a, 2 * e->bits, e->op == IR_SMULH),
                      ir_resize(arena, b, 2 * e->bits, e->op == IR_SMULH));
        return ir_slice(arena, x, e->bits, e->bits);
    case IR_SDIV:
    case IR_SREM: return signed_division(arena, e);
    case IR_ADD_OVERFLOWS:
    case IR_SUB_OVERFLOWS:
        x = ir_binary(arena, e->op == IR_ADD_OVERFLOWS ? IR_ADD : IR_SUB, a, b);
        b = e->op == IR_ADD_OVERFLOWS ? ir_unary(arena, IR_NOT, b) : b;
        return is_negative(arena, ir_binary(arena, IR_AND, ir_binary(arena, IR_XOR, a, b),
                                            ir_binary(arena, IR_XOR, a, x)));
    case IR_MUL:
        if (b->op != IR_CONST || b->value & (b->value - 1))
            return NULL;
        return ir_binary(arena, IR_SHL, a, ir_const(arena, 8, (uint64_t)__builtin_ctzll(b->value)));
    default: return NULL;
    }
}

static Bytes invert(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    Bytes value = evaluate_bytes(c, e->operands[0], count, NULL);
    if (e->bits == 1 && value.bytes[0].kind == BYTE_CARRY)
        return one_byte((Byte){BYTE_CARRY, !value.bytes[0].n});
    return combine(c, IR_XOR, addressable(c, value), number_bytes(bit_mask(e->bits), count), hint);
}

static Bytes operate(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    const IrExpr *a = e->operands[0];
    Bytes value;
    switch (e->op) {
    case IR_LOAD: return load_bytes(c, e, count, hint);
    case IR_ZEXT:
        value = evaluate_bytes(c, a, count, hint);
        while (value.count < count)
            value.bytes[value.count++] = number(0);
        return value;
    case IR_TRUNC:
        if (e->bits == 1)
            return one_byte(evaluate_test(c, e));
        return cut_to(c, evaluate_bytes(c, a, count, hint), e->bits, NULL);
    case IR_NOT: return invert(c, e, count, hint);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        value = addressable(c, evaluate_bytes(c, a, count, NULL));
        return combine(c, e->op, value,
                       addressable(c, evaluate_bytes(c, e->operands[1], count, NULL)), hint);
    case IR_NEG:
    case IR_ADD:
    case IR_SUB: return add_bytes(c, e, count, hint);
    case IR_SHL:
    case IR_LSHR: return shift_bytes(c, e, count, hint);
    case IR_MUL: return multiply_bytes(c, e, count);
    case IR_UDIV:
    case IR_UREM:
        value = divide_bytes(c, e);
        value.count = count;
        return value;
    case IR_SELECT: return choose(c, e, count);
    case IR_UMULH:
    case IR_SMULH: return cannot_code(c, "a product of more than 64 bits", count);
    default: return one_byte(evaluate_test(c, e));
    }
}

Bytes evaluate_bytes(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    count = MIN(count, bytes_for(e->bits));
    if (e->op == IR_CONST)
        return number_bytes(e->value, count);
    if (e->op == IR_VAR)
        return read_variable(c, e->var, count);
    const IrExpr *simpler = rewritten(c->arena, e);
    return simpler ? evaluate_bytes(c, simpler, count, hint) : operate(c, e, count, hint);
}
