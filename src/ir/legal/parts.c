#include "ir/legal/parts.h"

Parts parts_new(Legalizer *l, int count) {
    return (Parts){NEW_ARRAY(l->scratch, SsaValue *, count), count};
}

static SsaValue *zero(Legalizer *l) {
    return ssa_constant(l->b->function, l->word, 0);
}

SsaValue *parts_filler(Legalizer *l, SsaValue *top, bool is_signed) {
    return is_signed ? ssa_with_constant(l->b, IR_ASHR, top, (uint64_t)l->word - 1) : zero(l);
}

// Adds to or takes from `*word`, and gives whether that wrapped round; NULL unless `is_wanted`.
static SsaValue *step_word(Legalizer *l, IrOp op, SsaValue **word, SsaValue *amount,
                           bool is_wanted) {
    SsaValue *before = *word;
    *word = ssa_binary(l->b, op, before, amount);
    if (!is_wanted)
        return NULL;
    if (op == IR_SUB)
        return ssa_binary(l->b, IR_ULT, before, amount);
    if (ssa_is_constant(before, 0) || ssa_is_constant(amount, 0))
        return ssa_constant(l->b->function, 1, 0);
    if (ssa_is_constant(amount, 1))
        return ssa_with_constant(l->b, IR_EQ, *word, 0);
    return ssa_binary(l->b, IR_ULT, *word, before);
}

static Parts add_or_subtract(Legalizer *l, IrOp op, Parts x, Parts y) {
    Parts result = parts_new(l, x.count);
    SsaValue *carry = zero(l);
    for (int i = 0; i < x.count; i++) {
        bool is_inner = i + 1 < x.count;
        result.words[i] = x.words[i];
        SsaValue *first = step_word(l, op, &result.words[i], y.words[i], is_inner);
        SsaValue *second = step_word(l, op, &result.words[i], carry, is_inner);
        if (is_inner)
            carry = ssa_resize(l->b, ssa_binary(l->b, IR_OR, first, second), l->word, false);
    }
    return result;
}

// Long multiplication. A product of two words, plus two more, always fits two words.
static Parts multiply(Legalizer *l, Parts x, Parts y) {
    SsaBuilder *b = l->b;
    Parts sum = parts_new(l, x.count);
    for (int i = 0; i < x.count; i++)
        sum.words[i] = zero(l);
    for (int j = 0; j < y.count; j++) {
        SsaValue *carry = zero(l);
        for (int i = 0; i + j < x.count; i++) {
            bool is_inner = i + j + 1 < x.count;
            SsaValue *addends[] = {ssa_binary(b, IR_MUL, x.words[i], y.words[j]), carry};
            carry = is_inner ? ssa_binary(b, IR_UMULH, x.words[i], y.words[j]) : NULL;
            for (size_t k = 0; k < COUNT(addends); k++) {
                SsaValue *wrapped = step_word(l, IR_ADD, &sum.words[i + j], addends[k], is_inner);
                if (is_inner)
                    carry = ssa_binary(b, IR_ADD, carry, ssa_resize(b, wrapped, l->word, false));
            }
        }
    }
    return sum;
}

// The word that a shift by `distance` whole words brings to `place`; or NULL if that is past the
// end.
static SsaValue *word_from(Parts x, IrOp op, int place, int distance) {
    int source = op == IR_SHL ? place - distance : place + distance;
    return source >= 0 && source < x.count ? x.words[source] : NULL;
}

static Parts shift_by_words(Legalizer *l, IrOp op, Parts x, int distance) {
    Parts result = parts_new(l, x.count);
    SsaValue *filler = distance ? parts_filler(l, x.words[x.count - 1], op == IR_ASHR) : NULL;
    for (int i = 0; i < x.count; i++)
        result.words[i] = word_from(x, op, i, distance) ? word_from(x, op, i, distance) : filler;
    return result;
}

// By less than a word.
static Parts shift_within(Legalizer *l, IrOp op, Parts x, SsaValue *count) {
    SsaBuilder *b = l->b;
    if (ssa_is_constant(count, 0))
        return x;
    IrOp forth = op == IR_SHL ? IR_SHL : IR_LSHR, back = op == IR_SHL ? IR_LSHR : IR_SHL;
    // A count of 0 must bring in nothing, and no one shift can be by a whole word.
    bool is_known = count->kind == SSA_CONSTANT;
    SsaValue *rest = is_known ? ssa_constant(b->function, l->word, l->word - count->constant)
                              : ssa_with_constant(b, IR_XOR, count, (uint64_t)l->word - 1);
    Parts result = parts_new(l, x.count);
    for (int i = 0; i < x.count; i++) {
        SsaValue *neighbour = word_from(x, op, i, 1);
        result.words[i] = ssa_binary(b, neighbour ? forth : op, x.words[i], count);
        if (!neighbour)
            continue;
        neighbour = ssa_binary(b, back, ssa_with_constant(b, back, neighbour, !is_known), rest);
        result.words[i] = ssa_binary(b, IR_OR, result.words[i], neighbour);
    }
    return result;
}

static Parts shift(Legalizer *l, IrOp op, Parts x, SsaValue *count) {
    SsaBuilder *b = l->b;
    uint64_t word = (uint64_t)l->word;
    if (count->kind == SSA_CONSTANT) {
        x = shift_within(l, op, x, ssa_constant(b->function, l->word, count->constant % word));
        return shift_by_words(l, op, x, (int)MIN(count->constant / word, (uint64_t)x.count));
    }
    x = shift_within(l, op, x, ssa_with_constant(b, IR_AND, count, word - 1));
    for (int distance = 1; distance < x.count; distance *= 2) {
        SsaValue *bit = ssa_with_constant(b, IR_AND, count, word * (uint64_t)distance);
        SsaValue *moves = ssa_with_constant(b, IR_NE, bit, 0);
        Parts moved = shift_by_words(l, op, x, distance);
        for (int i = 0; i < x.count; i++)
            moved.words[i] = ssa_select(b, moves, moved.words[i], x.words[i]);
        x = moved;
    }
    return x;
}

Parts parts_operate(Legalizer *l, IrOp op, Parts x, Parts y) {
    if (op == IR_ADD || op == IR_SUB)
        return add_or_subtract(l, op, x, y);
    if (op == IR_MUL)
        return multiply(l, x, y);
    if (ir_is_shift(op))
        return shift(l, op, x, y.words[0]);
    Parts result = parts_new(l, x.count);
    for (int i = 0; i < x.count; i++)
        result.words[i] = ssa_binary(l->b, op, x.words[i], y.words[i]);
    return result;
}

static SsaValue *is_less(Legalizer *l, bool is_signed, Parts x, Parts y) {
    SsaBuilder *b = l->b;
    SsaValue *below = ssa_constant(b->function, 1, 0);
    for (int i = 0; i < x.count; i++) {
        IrOp op = is_signed && i + 1 == x.count ? IR_SLT : IR_ULT;
        bool is_maximum = ssa_is_constant(x.words[i], bit_mask(l->word));
        SsaValue *here = op == IR_ULT && is_maximum ? ssa_constant(b->function, 1, 0)
                                                    : ssa_binary(b, op, x.words[i], y.words[i]);
        if (!ssa_is_constant(below, 0))
            below = ssa_binary(b, IR_AND, ssa_binary(b, IR_EQ, x.words[i], y.words[i]), below);
        below = ssa_binary(b, IR_OR, here, below);
    }
    return below;
}

SsaValue *parts_compare(Legalizer *l, IrOp op, Parts x, Parts y) {
    if (op == IR_ULT || op == IR_SLT)
        return is_less(l, op == IR_SLT, x, y);
    if (op == IR_ULE || op == IR_SLE)
        return ssa_unary(l->b, IR_NOT, is_less(l, op == IR_SLE, y, x));
    SsaValue *differences = zero(l);
    for (int i = 0; i < x.count; i++)
        differences =
            ssa_binary(l->b, IR_OR, differences, ssa_binary(l->b, IR_XOR, x.words[i], y.words[i]));
    return ssa_with_constant(l->b, op, differences, 0);
}
