// Rules for comparisons and selects. A comparison with 0 is preferred, since machines make it best.
#include "ir/opt/algebra.h"

SsaValue *opposite_test(Simplifier *s, const SsaValue *test) {
    return binary(s, ir_opposite(test->op), test->operands[1], test->operands[0]);
}

static SsaValue *truth(Simplifier *s, bool holds) {
    return ssa_constant(s->b.function, 1, holds);
}

static SsaValue *rewrite_equality(Simplifier *s, IrOp op, SsaValue *a, uint64_t constant) {
    uint64_t inner;
    if (constant & known_zeros(a))
        return truth(s, op == IR_NE);
    if (a->bits == 1)
        return constant == (op == IR_EQ) ? a : unary(s, IR_NOT, a);
    if (a->kind != SSA_OPERATION)
        return NULL;
    SsaValue *const *operands = a->operands;
    if (a->op == IR_ZEXT && (operands[0]->bits == 1 || !s->o->is_legal))
        return operands[0]->bits == 1 ? rewrite_equality(s, op, operands[0], constant)
                                      : with_number(s, op, operands[0], constant);
    if (a->op == IR_SELECT && operands[1]->kind == SSA_CONSTANT &&
        operands[2]->kind == SSA_CONSTANT) {
        bool yes = (operands[1]->constant == constant) == (op == IR_EQ);
        bool no = (operands[2]->constant == constant) == (op == IR_EQ);
        return yes == no ? truth(s, yes) : yes ? operands[0] : unary(s, IR_NOT, operands[0]);
    }
    if (a->use_count > 1)
        return NULL;
    if (has_constant(a, IR_ADD, &inner))
        return with_number(s, op, operands[0], constant - inner);
    if (has_constant(a, IR_XOR, &inner))
        return with_number(s, op, operands[0], constant ^ inner);
    if (!constant && (a->op == IR_SUB || a->op == IR_XOR))
        return binary(s, op, operands[0], operands[1]);
    return NULL;
}

// `a` is compared with a constant, which is on the left if `is_mirrored`.
static SsaValue *rewrite_order(Simplifier *s, IrOp op, SsaValue *a, uint64_t constant,
                               bool is_mirrored) {
    bool is_signed = op >= IR_SLT, is_strict = op == IR_ULT || op == IR_SLT;
    uint64_t mask = bit_mask(a->bits), least = is_signed ? (mask >> 1) + 1 : 0;
    // The test is `a < limit`, or the opposite if it is mirrored.
    bool includes_constant = is_strict == is_mirrored;
    uint64_t limit = (constant + includes_constant) & mask;
    if (limit == least)
        return truth(s, includes_constant != is_mirrored);
    if (!is_signed && limit == 1)
        return with_number(s, is_mirrored ? IR_NE : IR_EQ, a, 0);
    if (!constant)
        return NULL;
    if (is_signed ? !limit : limit == (mask >> 1) + 1)
        return is_mirrored == is_signed ? binary(s, IR_SLE, number_like(s, a, 0), a)
                                        : with_number(s, IR_SLT, a, 0);
    if (is_signed && limit == 1)
        return is_mirrored ? binary(s, IR_SLT, number_like(s, a, 0), a)
                           : with_number(s, IR_SLE, a, 0);
    return NULL;
}

// Of two values that were extended alike, the narrow ones compare the same.
static SsaValue *narrow_test(Simplifier *s, IrOp op, SsaValue *a, SsaValue *b) {
    const SsaValue *extended = a->kind == SSA_CONSTANT ? b : a;
    if (!ssa_is_operation(extended, IR_ZEXT) && !ssa_is_operation(extended, IR_SEXT))
        return NULL;
    IrOp extension = extended->op;
    int bits = extended->operands[0]->bits;
    SsaValue *narrow[2];
    for (int i = 0; i < 2; i++) {
        const SsaValue *wide = i ? b : a;
        if (ssa_is_operation(wide, extension) && wide->operands[0]->bits == bits)
            narrow[i] = wide->operands[0];
        else if (wide->kind == SSA_CONSTANT &&
                 ir_apply(extension, wide->bits, bits, wide->constant & bit_mask(bits), 0) ==
                     wide->constant)
            narrow[i] = ssa_constant(s->b.function, bits, wide->constant);
        else
            return NULL;
    }
    if (extension == IR_ZEXT && op >= IR_SLT)
        op = op == IR_SLT ? IR_ULT : IR_ULE;
    return binary(s, op, narrow[0], narrow[1]);
}

SsaValue *rewrite_test(Simplifier *s, const SsaValue *value) {
    IrOp op = value->op;
    SsaValue *a = value->operands[0], *b = value->operands[1], *result = NULL;
    if (!ssa_is_comparison(value))
        return NULL;
    if (ssa_same(a, b))
        return truth(s, op == IR_EQ || op == IR_ULE || op == IR_SLE);
    if (op == IR_EQ || op == IR_NE)
        result = b->kind == SSA_CONSTANT ? rewrite_equality(s, op, a, b->constant) : NULL;
    else if (b->kind == SSA_CONSTANT)
        result = rewrite_order(s, op, a, b->constant, false);
    else if (a->kind == SSA_CONSTANT)
        result = rewrite_order(s, op, b, a->constant, true);
    if (!result && !s->o->is_legal && a->bits > s->o->traits->word_bits)
        result = narrow_test(s, op, a, b);
    return result;
}

SsaValue *rewrite_select(Simplifier *s, const SsaValue *value) {
    SsaValue *test = value->operands[0], *yes = value->operands[1], *no = value->operands[2];
    if (ssa_is_operation(test, IR_NOT))
        return simplified(s, IR_SELECT, value->bits, test->operands[0], no, yes);
    if (ssa_is_constant(yes, 1) && ssa_is_constant(no, 0))
        return resized(s, IR_ZEXT, test, value->bits);
    if (ssa_is_constant(yes, 0) && ssa_is_constant(no, 1))
        return resized(s, IR_ZEXT, unary(s, IR_NOT, test), value->bits);
    if (ssa_is_operation(yes, IR_SELECT) && yes->operands[0] == test)
        return simplified(s, IR_SELECT, value->bits, test, yes->operands[1], no);
    if (ssa_is_operation(no, IR_SELECT) && no->operands[0] == test)
        return simplified(s, IR_SELECT, value->bits, test, yes, no->operands[2]);
    if (value->bits > 1)
        return NULL;
    if (no->kind == SSA_CONSTANT)
        return no->constant ? binary(s, IR_OR, unary(s, IR_NOT, test), yes)
                            : binary(s, IR_AND, test, yes);
    if (yes->kind == SSA_CONSTANT)
        return yes->constant ? binary(s, IR_OR, test, no)
                             : binary(s, IR_AND, unary(s, IR_NOT, test), no);
    return NULL;
}
