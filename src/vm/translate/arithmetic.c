// Sums, shifts, products and quotients of any width.
#include "vm/translate/coder.h"

// a + b + carry, where b is inverted if it `subtracts`.
typedef struct {
    Bytes a, b;
    bool subtracts;
    const IrExpr *carry;
    bool gives_carry; // as one more byte
} Sum;

static bool can_be_modified(Byte byte) {
    return byte.kind == BYTE_CELL || byte.kind == BYTE_AT_X;
}

static bool is_known(const Bytes *value, uint64_t *n) {
    *n = 0;
    for (int i = 0; i < value->count; i++) {
        if (value->bytes[i].kind != BYTE_NUMBER)
            return false;
        *n |= (uint64_t)value->bytes[i].n << 8 * i;
    }
    return true;
}

static Sum take_sum(Coder *c, const IrExpr *e, int count) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    Sum sum = {.subtracts = e->op != IR_ADD, .carry = ir_const(c->arena, 1, e->op != IR_ADD)};
    if (e->op == IR_NEG) {
        b = a;
        a = ir_const(c->arena, e->bits, 0);
    } else if (e->op == IR_ADD && a->op == IR_ADD && ir_upper_bound(b) <= 1) {
        sum.carry = ir_resize(c->arena, b, 1, false);
        b = a->operands[1];
        a = a->operands[0];
    }
    uint64_t most = bit_mask(8 * count - 8);
    sum.gives_carry = e->op == IR_ADD && count > 1 && e->bits == 8 * count - 7 &&
                      ir_upper_bound(a) <= most && ir_upper_bound(b) <= most;
    count -= sum.gives_carry;
    const IrExpr *inner = b->op == IR_ZEXT ? b->operands[0] : b;
    if (e->op == IR_ADD && inner->op == IR_NOT && inner->bits >= 8 * count) {
        sum.subtracts = true;
        b = inner->operands[0];
    }
    sum.a = evaluate_bytes(c, a, count, NULL);
    if (count > 1 || sum.gives_carry || b->op != IR_CONST || sum.carry->op != IR_CONST ||
        sum.a.bytes[0].kind != BYTE_PLACE)
        sum.a = addressable(c, sum.a);
    sum.b = addressable(c, evaluate_bytes(c, b, count, NULL));
    return sum;
}

// Adds 1 or -1 to a word in place, and leaves the carry flag alone.
static void step_word(Coder *c, const Bytes *word, bool is_up) {
    int skip = new_label(&c->listing);
    if (is_up)
        emit_with(c, "inc", word->bytes[0]);
    else
        test_a(c, word->bytes[0]);
    emit_branch(c, "bne", skip);
    emit_with(c, is_up ? "inc" : "dec", word->bytes[1]);
    emit_label(c, skip);
    if (!is_up)
        emit_with(c, "dec", word->bytes[0]);
}

// A last byte that gains 0 or loses 0 seldom changes.
static void add_byte(Coder *c, const Sum *sum, int i, Byte result) {
    Byte a = sum->a.bytes[i], b = sum->b.bytes[i];
    bool is_up = is_number(b, sum->subtracts ? 0xFF : 0);
    bool is_seldom = i && i == sum->a.count - 1 && same_byte(a, result) && can_be_modified(a) &&
                     (is_number(b, 0) || is_number(b, 0xFF));
    int skip = new_label(&c->listing);
    if (is_seldom)
        emit_branch(c, is_up ? "bcc" : "bcs", skip);
    if (is_seldom && !sum->gives_carry) {
        emit_with(c, is_up ? "inc" : "dec", a);
    } else {
        load_a(c, a);
        emit_with(c, sum->subtracts ? "sbc" : "adc", b);
        emit_with(c, "sta", result);
    }
    if (is_seldom)
        emit_label(c, skip);
}

static Bytes work_out(Coder *c, const Sum *sum, const Bytes *hint) {
    int count = sum->a.count;
    uint64_t a, b;
    bool adds_number = is_known(&sum->b, &b) && sum->carry->op == IR_CONST;
    if (adds_number)
        b = ((sum->subtracts ? ~b : b) & bit_mask(8 * count)) + sum->carry->value;
    if (adds_number && is_known(&sum->a, &a))
        return number_bytes(a + b, count + sum->gives_carry);
    if (sum->a.bytes[0].kind == BYTE_PLACE)
        return one_byte((Byte){BYTE_PLACE, (uint8_t)((uint64_t)sum->a.bytes[0].n + b)});
    Bytes result = result_place(c, count, hint, &sum->a, &sum->b);
    if (adds_number && (b == 1 || b == 0xFFFF) && count == 2 && !sum->gives_carry &&
        same_byte(result.bytes[0], sum->a.bytes[0]) &&
        same_byte(result.bytes[1], sum->a.bytes[1]) && can_be_modified(result.bytes[0])) {
        step_word(c, &result, b == 1);
        return result;
    }
    set_carry(c, evaluate_whole(c, sum->carry).bytes[0]);
    for (int i = 0; i < count; i++)
        add_byte(c, sum, i, result.bytes[i]);
    if (sum->gives_carry)
        result.bytes[result.count++] = (Byte){BYTE_CARRY};
    return result;
}

Bytes add_bytes(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    Sum sum = take_sum(c, e, count);
    Bytes result = work_out(c, &sum, hint);
    return cut_to(c, result, e->bits, NULL);
}

static void rotate_once(Coder *c, const Bytes *value, bool is_left, bool takes_carry) {
    static const char *const names[2][2] = {{"lsr", "ror"}, {"asl", "rol"}};
    for (int i = 0; i < value->count; i++)
        emit_with(c, names[is_left][i || takes_carry],
                  value->bytes[is_left ? i : value->count - 1 - i]);
}

static Bytes shift_bits(Coder *c, Bytes value, bool is_left, int distance, const Bytes *hint) {
    uint64_t n;
    if (is_known(&value, &n))
        return number_bytes(is_left ? n << distance : n >> distance, value.count);
    free_carry(c);
    Bytes result = result_place(c, value.count, hint, &value, &value);
    if (value.count == 1) {
        load_a(c, value.bytes[0]);
        while (distance--)
            emit_implied(c, is_left ? "asl" : "lsr");
        emit_with(c, "sta", result.bytes[0]);
        return result;
    }
    for (int i = 0; i < result.count; i++)
        if (!can_be_modified(result.bytes[i]))
            result = new_temporaries(c, value.count);
    copy_bytes(c, &result, value);
    while (distance--)
        rotate_once(c, &result, is_left, false);
    return result;
}

static Bytes shift_left(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    int whole = (int)e->operands[1]->value / 8, distance = (int)e->operands[1]->value % 8;
    Bytes result = number_bytes(0, count);
    if (whole >= count)
        return result;
    Bytes value = addressable(c, evaluate_bytes(c, e->operands[0], count - whole, NULL));
    uint64_t n;
    bool gives_carry = distance == 1 && e->bits == 8 * count - 7 && value.count > 1 &&
                       is_number(value.bytes[value.count - 1], 0) && !is_known(&value, &n);
    value.count -= gives_carry;
    if (distance)
        value = shift_bits(c, value, true, distance, whole ? NULL : hint);
    if (gives_carry)
        value.bytes[value.count++] = (Byte){BYTE_CARRY};
    memcpy(result.bytes + whole, value.bytes, (size_t)value.count * sizeof(Byte));
    return cut_to(c, result, e->bits, NULL);
}

static Bytes shift_right(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    int whole = (int)e->operands[1]->value / 8, distance = (int)e->operands[1]->value % 8;
    Bytes value = evaluate_bytes(c, e->operands[0], count + whole + !!distance, NULL);
    value.count -= whole;
    memmove(value.bytes, value.bytes + whole, (size_t)value.count * sizeof(Byte));
    if (distance == 7 && value.count == 1)
        value.bytes[0] = bit_as_carry(c, value.bytes[0], distance);
    else if (distance)
        value = shift_bits(c, addressable(c, value), false, distance, hint);
    while (value.count < count)
        value.bytes[value.count++] = number(0);
    value.count = count;
    return value;
}

// A loop of `turns`, 1 to 255, which `close_loop` ends.
static int open_loop(Coder *c, Byte *counter, Byte turns) {
    int top = new_label(&c->listing);
    free_carry(c);
    *counter = in_temporaries(c, one_byte(turns)).bytes[0];
    emit_label(c, top);
    return top;
}

static void close_loop(Coder *c, Byte counter, int top) {
    emit_with(c, "dec", counter);
    emit_branch(c, "bne", top);
}

Bytes shift_bytes(Coder *c, const IrExpr *e, int count, const Bytes *hint) {
    const IrExpr *distance = e->operands[1];
    if (distance->op == IR_CONST)
        return (e->op == IR_SHL ? shift_left : shift_right)(c, e, count, hint);
    if (ir_upper_bound(distance) > 0xFF) {
        const IrExpr *most = ir_const(c->arena, distance->bits, 0xFF);
        distance = ir_select(c->arena, ir_binary(c->arena, IR_ULT, distance, most), distance, most);
    }
    Bytes value = in_temporaries(c, evaluate_whole(c, e->operands[0]));
    Byte turns = addressable(c, evaluate_bytes(c, distance, 1, NULL)).bytes[0], counter;
    int end = new_label(&c->listing);
    free_carry(c);
    test_a(c, turns);
    emit_branch(c, "beq", end);
    int top = open_loop(c, &counter, turns);
    rotate_once(c, &value, e->op == IR_SHL, false);
    close_loop(c, counter, top);
    emit_label(c, end);
    value.count = count;
    return cut_to(c, value, e->bits, NULL);
}

static void add_in_place(Coder *c, const Bytes *to, const Bytes *b, bool subtracts) {
    work_out(c, &(Sum){*to, *b, subtracts, ir_const(c->arena, 1, subtracts)}, to);
}

Bytes multiply_bytes(Coder *c, const IrExpr *e, int count) {
    Bytes a = in_temporaries(c, evaluate_bytes(c, e->operands[0], count, NULL));
    Bytes b = evaluate_bytes(c, e->operands[1], count, NULL);
    while (b.count > 1 && is_number(b.bytes[b.count - 1], 0))
        b.count--;
    b = in_temporaries(c, b);
    Bytes product = in_temporaries(c, number_bytes(0, count));
    Byte counter;
    int skip = new_label(&c->listing), top = open_loop(c, &counter, number(8 * (uint64_t)b.count));
    rotate_once(c, &b, false, false);
    emit_branch(c, "bcc", skip);
    add_in_place(c, &product, &a, false);
    emit_label(c, skip);
    rotate_once(c, &a, true, false);
    close_loop(c, counter, top);
    return cut_to(c, product, e->bits, NULL);
}

Bytes divide_bytes(Coder *c, const IrExpr *e) {
    Bytes quotient = in_temporaries(c, evaluate_whole(c, e->operands[0]));
    Bytes divisor = in_temporaries(c, evaluate_whole(c, e->operands[1]));
    Bytes remainder = in_temporaries(c, number_bytes(0, quotient.count));
    Byte counter;
    int fits = new_label(&c->listing), skip = new_label(&c->listing);
    int top = open_loop(c, &counter, number(8 * (uint64_t)quotient.count));
    rotate_once(c, &quotient, true, false);
    rotate_once(c, &remainder, true, true);
    emit_branch(c, "bcs", fits);
    compare_bytes(c, &remainder, &divisor);
    emit_branch(c, "bcc", skip);
    emit_label(c, fits);
    add_in_place(c, &remainder, &divisor, true);
    for (int i = 0; i < divisor.count; i++) // a quotient by 0 is 0
        emit_with(c, i ? "ora" : "lda", divisor.bytes[i]);
    emit_branch(c, "beq", skip);
    emit_with(c, "inc", quotient.bytes[0]);
    emit_label(c, skip);
    close_loop(c, counter, top);
    return e->op == IR_UDIV ? quotient : remainder;
}
