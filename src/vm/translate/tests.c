// Values of one bit, and branches on them.
#include "vm/translate/coder.h"

Byte bit_as_carry(Coder *c, Byte byte, int bit) {
    if (byte.kind == BYTE_NUMBER || byte.kind == BYTE_CARRY)
        return byte.kind == BYTE_NUMBER ? number(byte.n >> bit & 1) : bit ? number(0) : byte;
    byte = addressable(c, one_byte(byte)).bytes[0];
    free_carry(c);
    load_a(c, byte);
    if (bit == 0 || bit == 7) {
        emit_implied(c, bit ? "asl" : "lsr");
    } else {
        emit_with(c, "and", number(1U << bit));
        emit_with(c, "cmp", number(1));
    }
    return (Byte){BYTE_CARRY};
}

Byte compare_bytes(Coder *c, const Bytes *a, const Bytes *b) {
    int first = 0, count = a->count;
    while (count > 1 && is_number(a->bytes[count - 1], 0) && is_number(b->bytes[count - 1], 0))
        count--;
    while (first < count - 1 && is_number(b->bytes[first], 0))
        first++;
    free_carry(c);
    for (int i = first; i < count; i++) {
        load_a(c, a->bytes[i]);
        emit_with(c, i > first ? "sbc" : "cmp", b->bytes[i]);
    }
    return (Byte){BYTE_CARRY};
}

static Bytes comparable(Coder *c, const IrExpr *e, bool is_signed) {
    if (is_signed)
        e = ir_binary(c->arena, IR_XOR, e,
                      ir_const(c->arena, e->bits, (uint64_t)1 << (e->bits - 1)));
    return addressable(c, evaluate_whole(c, e));
}

// The byte and the bit that a truncation to one bit takes.
static Byte tested_byte(Coder *c, const IrExpr *e, int *bit) {
    const IrExpr *whole = e->operands[0];
    *bit = 0;
    if (whole->op == IR_LSHR && whole->operands[1]->op == IR_CONST) {
        *bit = (int)whole->operands[1]->value;
        whole = whole->operands[0];
    }
    int index = *bit / 8;
    *bit %= 8;
    return evaluate_bytes(c, whole, index + 1, NULL).bytes[index];
}

// It leaves the carry flag alone. The zero flag is set unless it has branched to `differs`.
static void test_equality(Coder *c, const IrExpr *e, int differs) {
    Bytes a = comparable(c, e->operands[0], false), b = comparable(c, e->operands[1], false);
    for (int i = 0; i < a.count; i++) {
        if (i)
            emit_branch(c, "bne", differs);
        if (is_number(b.bytes[i], 0)) {
            test_a(c, a.bytes[i]);
        } else {
            load_a(c, a.bytes[i]);
            emit_with(c, "eor", b.bytes[i]);
        }
    }
}

Byte evaluate_test(Coder *c, const IrExpr *e) {
    if (is_top_carry(c->abi, e)) {
        if (!c->now.has_pending_carry && !c->now.is_carry_top)
            bit_as_carry(c, cell(c->abi->cstack), 7);
        c->now.is_carry_top = !c->now.has_pending_carry;
        return (Byte){BYTE_CARRY};
    }
    if (e->op == IR_TRUNC) {
        int bit;
        Byte byte = tested_byte(c, e, &bit);
        return bit_as_carry(c, byte, bit);
    }
    if (e->op == IR_EQ || e->op == IR_NE) {
        int end = new_label(&c->listing);
        free_carry(c);
        test_equality(c, e, end);
        emit_label(c, end);
        emit_with(c, "cmp", number(1));
        return (Byte){BYTE_CARRY, e->op == IR_EQ};
    }
    bool is_signed = e->op == IR_SLT || e->op == IR_SLE,
         is_less = e->op == IR_ULT || e->op == IR_SLT;
    Bytes a = comparable(c, e->operands[0], is_signed),
          b = comparable(c, e->operands[1], is_signed);
    compare_bytes(c, is_less ? &a : &b, is_less ? &b : &a);
    return (Byte){BYTE_CARRY, is_less};
}

static void branch_on_bit(Coder *c, Byte byte, int bit, bool holds, int label) {
    if (byte.kind == BYTE_NUMBER || byte.kind == BYTE_CARRY) {
        byte = bit_as_carry(c, byte, bit);
        if (byte.kind == BYTE_CARRY)
            emit_branch(c, holds == !byte.n ? "bcs" : "bcc", label);
        else if (byte.n == holds)
            emit_branch(c, "jmp", label);
        return;
    }
    test_a(c, addressable(c, one_byte(byte)).bytes[0]);
    if (bit != 7)
        emit_with(c, "and", number(1U << bit));
    emit_branch(c, bit == 7 ? (holds ? "bmi" : "bpl") : holds ? "bne" : "beq", label);
}

void branch_if(Coder *c, const IrExpr *e, bool holds, int label) {
    int bit = 0;
    if (e->op == IR_NOT) {
        branch_if(c, e->operands[0], !holds, label);
    } else if (e->op == IR_EQ || e->op == IR_NE) {
        bool goes_if_equal = holds == (e->op == IR_EQ);
        int differs = goes_if_equal ? new_label(&c->listing) : label;
        test_equality(c, e, differs);
        emit_branch(c, goes_if_equal ? "beq" : "bne", label);
        if (goes_if_equal)
            emit_label(c, differs);
    } else if (e->op == IR_TRUNC && !is_top_carry(c->abi, e)) {
        Byte byte = tested_byte(c, e, &bit);
        branch_on_bit(c, byte, bit, holds, label);
    } else {
        branch_on_bit(c, evaluate_whole(c, e).bytes[0], bit, holds, label);
    }
}
