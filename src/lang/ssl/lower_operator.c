// SSL's binary operators. Each has a result for all operands, the same on every machine.
#include "lang/ssl/lower.h"

static SsaValue *is_true(SslLowering *l, SslValue value) {
    return ssa_with_constant(&l->b, IR_NE, value.word, 0);
}

static SsaValue *shift(SslLowering *l, IrOp op, SsaValue *value, SsaValue *count) {
    SsaBuilder *b = &l->b;
    SsaValue *is_short = ssa_with_constant(b, IR_ULT, count, SSL_WORD_BITS);
    if (op == IR_ASHR)
        return ssa_binary(b, op, value,
                          ssa_select(b, is_short, count, ssl_number(l, SSL_WORD_BITS - 1)));
    return ssa_select(b, is_short, ssa_binary(b, op, value, count), ssl_number(l, 0));
}

// The machine's own division never sees 0 or -1, on which it may fault.
static SsaValue *divide(SslLowering *l, IrOp op, SsaValue *dividend, SsaValue *divisor) {
    SsaBuilder *b = &l->b;
    SsaValue *is_safe =
        ssa_binary(b, IR_ULT, ssl_number(l, 1), ssa_with_constant(b, IR_ADD, divisor, 1));
    if (ssa_is_constant(is_safe, 1))
        return ssa_binary(b, op, dividend, divisor);
    SsaValue *kept =
        ssa_binary(b, IR_AND, dividend, op == IR_SDIV ? divisor : ssa_unary(b, IR_NOT, divisor));
    SsaValue *special = op == IR_SDIV ? ssa_unary(b, IR_NEG, kept) : kept;
    if (ssa_is_constant(is_safe, 0))
        return special;
    SsaBlock *usual = ssl_new_block(l), *unusual = ssl_new_block(l), *done = ssl_new_block(l);
    unusual->is_rare = true;
    ssa_branch(b, is_safe, usual, unusual);
    b->block = usual;
    SsaValue *result = ssa_binary(b, op, dividend, divisor);
    ssa_jump(b, done);
    b->block = unusual;
    ssl_enter(l, done);
    SsaValue *phi = ssa_phi(b, SSL_WORD_BITS);
    phi->operands[0] = result;
    phi->operands[1] = special;
    return phi;
}

// Data may lie across the middle of the 64 KiB, so two pointers compare as unsigned.
static SsaValue *compare(SslLowering *l, bool or_equal, SslValue low, SslValue high) {
    IrOp op = low.type.stars && high.type.stars ? (or_equal ? IR_ULE : IR_ULT)
                                                : (or_equal ? IR_SLE : IR_SLT);
    return ssa_binary(&l->b, op, low.word, high.word);
}

static SsaValue *operate(SslLowering *l, SslTokenKind kind, SslValue left, SslValue right) {
    SsaBuilder *b = &l->b;
    switch (kind) {
    case SSL_OR: return ssa_binary(b, IR_OR, is_true(l, left), is_true(l, right));
    case SSL_AND: return ssa_binary(b, IR_AND, is_true(l, left), is_true(l, right));
    case SSL_EQUAL: return ssa_binary(b, IR_EQ, left.word, right.word);
    case SSL_UNEQUAL: return ssa_binary(b, IR_NE, left.word, right.word);
    case SSL_AT_MOST: return compare(l, true, left, right);
    case SSL_AT_LEAST: return compare(l, true, right, left);
    case SSL_LESS: return compare(l, false, left, right);
    case SSL_GREATER: return compare(l, false, right, left);
    case SSL_DIVIDE: return divide(l, IR_SDIV, left.word, right.word);
    case SSL_REMAINDER: return divide(l, IR_SREM, left.word, right.word);
    case SSL_SHIFT_LEFT: return shift(l, IR_SHL, left.word, right.word);
    case SSL_SHIFT_RIGHT: return shift(l, IR_ASHR, left.word, right.word);
    case SSL_SHIFT_IN_ZEROS: return shift(l, IR_LSHR, left.word, right.word);
    case SSL_BIT_AND: return ssa_binary(b, IR_AND, left.word, right.word);
    case SSL_BIT_XOR: return ssa_binary(b, IR_XOR, left.word, right.word);
    case SSL_BIT_OR: return ssa_binary(b, IR_OR, left.word, right.word);
    default: return ssa_binary(b, IR_MUL, left.word, right.word);
    }
}

static uint64_t stride_of(const SslLowering *l, SslType pointer) {
    return pointer.stars ? ssl_cells(l, (SslType){pointer.is_char, pointer.stars - 1}) : 1;
}

static SslValue distance(SslLowering *l, const SslToken *mark, SslValue left, SslValue right) {
    if (left.type.is_char != right.type.is_char || left.type.stars != right.type.stars)
        diag_error(l->diags, mark->span, "these pointers have different types");
    SsaValue *cells = ssa_binary(&l->b, IR_SUB, left.word, right.word);
    uint64_t stride = stride_of(l, left.type);
    if (is_power_of_two(stride))
        return (SslValue){
            ssa_with_constant(&l->b, IR_ASHR, cells, (uint64_t)__builtin_ctzll(stride))};
    return (SslValue){ssa_with_constant(&l->b, IR_SDIV, cells, stride)};
}

static SslValue add(SslLowering *l, const SslToken *mark, IrOp op, SslValue left, SslValue right) {
    if (left.type.stars && right.type.stars && op == IR_SUB)
        return distance(l, mark, left, right);
    if (left.type.stars && right.type.stars)
        diag_error(l->diags, mark->span, "two pointers cannot be added");
    else if (right.type.stars && op == IR_ADD)
        return add(l, mark, op, right, left);
    SsaValue *cells = ssa_with_constant(&l->b, IR_MUL, right.word, stride_of(l, left.type));
    return (SslValue){ssa_binary(&l->b, op, left.word, cells), left.type};
}

SslValue ssl_combine(SslLowering *l, const SslToken *mark, SslValue left, SslValue right) {
    SslTokenKind kind = mark->kind == SSL_UPDATE ? (SslTokenKind)mark->value : mark->kind;
    if (kind == SSL_PLUS || kind == SSL_INCREMENT || kind == SSL_OPEN_BRACKET)
        return add(l, mark, IR_ADD, left, right);
    if (kind == SSL_MINUS || kind == SSL_DECREMENT)
        return add(l, mark, IR_SUB, left, right);
    if ((kind == SSL_DIVIDE || kind == SSL_REMAINDER) && ssa_is_constant(right.word, 0) &&
        !l->diags->errors) // else the zero may stand for a mistake
        diag_warning(l->diags, mark->span, "this divides by zero");
    return (SslValue){ssa_resize(&l->b, operate(l, kind, left, right), SSL_WORD_BITS, false)};
}
