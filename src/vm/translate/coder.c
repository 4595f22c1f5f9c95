// Emits instructions, and keeps values safe from them.
#include "vm/translate/coder.h"

enum { MOST_X_STEPS = 4 };

static bool is_among(const char *operation, const char *list) {
    return strstr(list, operation) != NULL;
}

static bool may_be_register(const Coder *c, Byte byte) {
    return byte.kind > BYTE_CELL ||
           (byte.kind == BYTE_CELL && (uint32_t)byte.n < c->abi->rstack_top);
}

bool overwrites(const Coder *c, Byte place, Byte value) {
    if (value.kind < BYTE_CELL)
        return false;
    if (!place.kind)
        return !is_temporary(value);
    if (value.kind == BYTE_INDEXED && same_byte(place, cell((uint32_t)value.index)))
        return true;
    if (place.kind == value.kind && place.index == value.index)
        return place.n == value.n;
    return may_be_register(c, place) && may_be_register(c, value);
}

static void forget_overwritten(Coder *c, Byte place) {
    if (overwrites(c, place, c->now.a))
        c->now.a = (Byte){0};
    if (overwrites(c, place, c->now.y))
        c->now.y = (Byte){0};
}

// Memory above the zero page may be a device's.
static Byte if_steady(Byte byte) {
    return byte.kind == BYTE_CELL && byte.n >= PAGE && !is_temporary(byte) ? (Byte){0} : byte;
}

static void note_effects(Coder *c, const char *operation, Byte operand, bool has_operand) {
    Knowledge *now = &c->now;
    bool modifies = is_among(operation, "asl lsr rol ror inc dec");
    bool writes_a =
        is_among(operation, "lda adc sbc and ora eor pla txa tya") || (modifies && !has_operand);
    if (has_operand && (modifies || is_among(operation, "sta stx sty")))
        forget_overwritten(c, operand);
    if (writes_a)
        now->a = is_among(operation, "lda") ? if_steady(operand) : (Byte){0};
    if (is_among(operation, "sta") && now->a.kind != BYTE_NUMBER)
        now->a = if_steady(operand);
    if (is_among(operation, "ldy tay iny dey"))
        now->y = is_among(operation, "ldy") ? if_steady(operand) : (Byte){0};
    if (is_among(operation, "ldx tax tsx inx dex") && now->a.kind == BYTE_AT_X)
        now->a = (Byte){0};
    if (is_among(operation, "ldx tax tsx inx dex") && now->y.kind == BYTE_AT_X)
        now->y = (Byte){0};
    if (!is_among(operation, "sta stx sty pha clc sec txs"))
        now->flags_match_a = writes_a;
}

static void add_line(Coder *c, Line line) {
    PUSH(c->arena, c->listing.lines, line);
}

void emit_with(Coder *c, const char *operation, Byte operand) {
    Line line = {LINE_PLAIN, operation, .size = 2};
    if (operand.kind == BYTE_INDEXED)
        load_y(c, cell((uint32_t)operand.index));
    if (is_temporary(operand))
        line.temporary = operand.n;
    else if (operand.kind == BYTE_NUMBER)
        line.operand = arena_printf(c->arena, "#$%02X", operand.n);
    else
        line.operand = arena_printf(c->arena, "$%02X%s", operand.n,
                                    operand.kind == BYTE_AT_X      ? ",x"
                                    : operand.kind == BYTE_INDEXED ? ",y"
                                                                   : "");
    line.size += operand.kind == BYTE_INDEXED || operand.n >= PAGE;
    add_line(c, line);
    note_effects(c, operation, operand, true);
}

void emit_implied(Coder *c, const char *operation) {
    add_line(c, (Line){LINE_PLAIN, operation, .size = 1});
    note_effects(c, operation, (Byte){0}, false);
}

void emit_text(Coder *c, const char *operation, const char *operand, int size) {
    add_line(c, (Line){LINE_PLAIN, operation, operand, .size = size});
    note_effects(c, operation, (Byte){0}, true);
}

void emit_branch(Coder *c, const char *operation, int label) {
    bool is_jump = *operation == 'j';
    add_line(c, (Line){is_jump ? LINE_JUMP : LINE_BRANCH, operation, .label = label,
                       .size = 2 + is_jump});
}

void emit_label(Coder *c, int label) {
    add_line(c, (Line){LINE_LABEL, .label = label});
    c->now.a = c->now.y = (Byte){0};
    c->now.flags_match_a = c->now.is_carry_top = false;
}

void load_a(Coder *c, Byte byte) {
    if (!same_byte(c->now.a, byte))
        emit_with(c, "lda", byte);
}

void test_a(Coder *c, Byte byte) {
    if (!same_byte(c->now.a, byte) || !c->now.flags_match_a)
        emit_with(c, "lda", byte);
}

void load_y(Coder *c, Byte byte) {
    if (same_byte(c->now.y, byte))
        return;
    if (same_byte(c->now.a, byte))
        emit_implied(c, "tay");
    else
        emit_with(c, "ldy", byte);
    c->now.y = if_steady(byte);
}

static void add_to_x_in_a(Coder *c, int distance) {
    if (distance)
        free_carry(c);
    emit_implied(c, "txa");
    if (distance) {
        emit_implied(c, "clc");
        emit_with(c, "adc", number((uint64_t)distance));
    }
}

void move_x(Coder *c, int distance) {
    distance = (int)sign_extend((uint64_t)distance, 8);
    if (distance < -MOST_X_STEPS || distance > MOST_X_STEPS) {
        add_to_x_in_a(c, distance);
        emit_implied(c, "tax");
    } else {
        for (int i = MAX(distance, -distance); i--;)
            emit_implied(c, distance < 0 ? "dex" : "inx");
    }
    Byte *cells[] = {&c->now.rptr, &c->now.pptr};
    for (size_t i = 0; i < COUNT(cells); i++)
        if (cells[i]->kind == BYTE_PLACE)
            cells[i]->n = (uint8_t)(cells[i]->n - distance);
}

Bytes number_bytes(uint64_t n, int count) {
    Bytes value = {count};
    for (int i = 0; i < count; i++)
        value.bytes[i] = number(n >> 8 * i);
    return value;
}

Bytes new_temporaries(Coder *c, int count) {
    Bytes value = {count};
    for (int i = 0; i < count; i++)
        value.bytes[i] = cell((uint32_t)(FIRST_TEMPORARY + c->temporary_count++));
    return value;
}

// The flag stays as it is.
static Byte save_carry(Coder *c, Byte carry) {
    Byte saved = new_temporaries(c, 1).bytes[0];
    load_a(c, number(0));
    emit_implied(c, "rol");
    if (carry.n)
        emit_with(c, "eor", number(1));
    emit_with(c, "sta", saved);
    if (carry.n)
        emit_with(c, "eor", number(1));
    emit_implied(c, "lsr");
    return saved;
}

Bytes addressable(Coder *c, Bytes value) {
    for (int i = 0; i < value.count; i++)
        if (value.bytes[i].kind == BYTE_CARRY)
            value.bytes[i] = save_carry(c, value.bytes[i]);
    for (int i = 0; i < value.count; i++)
        if (value.bytes[i].kind == BYTE_PLACE) {
            add_to_x_in_a(c, value.bytes[i].n);
            emit_with(c, "sta", value.bytes[i] = new_temporaries(c, 1).bytes[0]);
        }
    return value;
}

void copy_bytes(Coder *c, const Bytes *to, Bytes from) {
    from = addressable(c, from);
    for (int i = 0; i < to->count; i++)
        for (int later = i + 1; later < MIN(from.count, to->count); later++)
            if (!same_byte(to->bytes[i], from.bytes[i]) &&
                overwrites(c, to->bytes[i], from.bytes[later]))
                from.bytes[later] = in_temporaries(c, one_byte(from.bytes[later])).bytes[0];
    for (int i = 0; i < to->count; i++)
        if (!same_byte(if_steady(to->bytes[i]), byte_of(&from, i))) {
            load_a(c, byte_of(&from, i));
            emit_with(c, "sta", to->bytes[i]);
        }
}

Bytes in_temporaries(Coder *c, Bytes value) {
    Bytes copy = new_temporaries(c, value.count);
    copy_bytes(c, &copy, value);
    return copy;
}

Live live_now(const Coder *c, bool counts_current) {
    const Rest *rest = c->rest;
    if (!rest || rest->is_joined)
        return rest ? LIVE_ALL : c->live_after;
    return live_before(c->abi, rest->at + !counts_current, rest->end, c->live_after, c->live_after);
}

static bool is_needed(const Coder *c, const IrVar *local, bool counts_current) {
    for (const Rest *rest = c->rest; rest; rest = rest->outer)
        for (const IrStmt *s = rest->at + (!counts_current && !ir_has_bodies(rest->at));
             s < rest->end; s++) {
            if (statement_reads(s, local))
                return true;
            if (s->var == local && s != rest->at)
                return false;
        }
    return false;
}

typedef bool Threat(const Coder *c, Byte place, Byte value);

static void save_from(Coder *c, Bytes *value, Threat *threatens, Byte place) {
    for (Byte *byte = value->bytes; byte < value->bytes + value->count; byte++)
        if (threatens(c, place, *byte))
            *byte = (byte->kind < BYTE_CELL ? addressable : in_temporaries)(c, one_byte(*byte))
                        .bytes[0];
}

static void save_locals(Coder *c, Threat *threatens, Byte place, bool counts_current) {
    EACH (local, c->function->locals) {
        Bytes *value = &c->locals[(*local)->index];
        if (value->count && is_needed(c, *local, counts_current))
            save_from(c, value, threatens, place);
    }
    save_from(c, &c->now.pc, threatens, place);
}

static bool is_in_carry(const Coder *c, Byte place, Byte value) {
    (void)c;
    (void)place;
    return value.kind == BYTE_CARRY;
}

static bool depends_on_x(const Coder *c, Byte place, Byte value) {
    (void)c;
    (void)place;
    return value.kind == BYTE_PLACE || value.kind == BYTE_AT_X;
}

void free_carry(Coder *c) {
    save_locals(c, is_in_carry, (Byte){0}, true);
    if (c->now.has_pending_carry && live_now(c, true) & LIVE_CARRIES)
        emit_with(c, "ror", cell(c->abi->cstack));
    c->now.has_pending_carry = c->now.is_carry_top = false;
}

void set_carry(Coder *c, Byte bit) {
    if (bit.kind == BYTE_CARRY && !bit.n && !c->now.has_pending_carry) {
        save_locals(c, is_in_carry, (Byte){0}, false);
        c->now.is_carry_top = false;
        return;
    }
    bit = addressable(c, one_byte(bit)).bytes[0];
    free_carry(c);
    if (bit.kind != BYTE_NUMBER)
        load_a(c, bit);
    emit_implied(c, bit.kind != BYTE_NUMBER ? "lsr" : bit.n ? "sec" : "clc");
}

void protect_from(Coder *c, Byte place) {
    save_locals(c, overwrites, place, false);
}

void free_x(Coder *c) {
    save_locals(c, depends_on_x, (Byte){0}, false);
}
