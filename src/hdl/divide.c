// Division, a bit at a time.
#include "hdl/hdl.h"

static const IrExpr *top_bit(Arena *arena, const IrExpr *e) {
    return ir_slice(arena, e, e->bits - 1, 1);
}

static const IrExpr *negated_if(Arena *arena, const IrExpr *test, const IrExpr *e) {
    return ir_select(arena, test, ir_unary(arena, IR_NEG, e), e);
}

static const IrExpr *shifted_in(Arena *arena, const IrExpr *e, const IrExpr *bit) {
    return ir_binary(arena, IR_OR, ir_binary(arena, IR_SHL, e, ir_const(arena, 8, 1)),
                     ir_resize(arena, bit, e->bits, false));
}

const IrExpr *hdl_magnitude(Arena *arena, const IrExpr *value, bool is_signed) {
    return is_signed ? negated_if(arena, top_bit(arena, value), value) : value;
}

HdlDivision hdl_division_step(Arena *arena, HdlDivision d) {
    int bits = d.rest->bits, wider = MIN(bits + 1, IR_MAX_BITS);
    const IrExpr *rest = shifted_in(arena, d.rest, top_bit(arena, d.quotient));
    const IrExpr *less = ir_binary(arena, IR_SUB, ir_resize(arena, rest, wider, false),
                                   ir_resize(arena, d.divisor, wider, false));
    const IrExpr *borrows =
        wider > bits ? top_bit(arena, less) : ir_binary(arena, IR_ULT, rest, d.divisor);
    const IrExpr *fits =
        ir_binary(arena, IR_OR, top_bit(arena, d.rest), ir_unary(arena, IR_NOT, borrows));
    return (HdlDivision){ir_select(arena, fits, ir_resize(arena, less, bits, false), rest),
                         shifted_in(arena, d.quotient, fits), d.divisor};
}

const IrExpr *hdl_division_result(Arena *arena, IrOp op, const IrExpr *a, const IrExpr *b,
                                  HdlDivision division) {
    bool is_quotient = op == IR_UDIV || op == IR_SDIV;
    const IrExpr *result =
        ir_resize(arena, is_quotient ? division.quotient : division.rest, a->bits, false);
    if (op == IR_SDIV || op == IR_SREM)
        result =
            negated_if(arena,
                       is_quotient ? ir_binary(arena, IR_XOR, top_bit(arena, a), top_bit(arena, b))
                                   : top_bit(arena, a),
                       result);
    return ir_select(arena, ir_is_nonzero(arena, division.divisor), result,
                     is_quotient ? ir_const(arena, a->bits, 0) : a);
}

static const IrExpr *taken_at(HdlModule *m, const IrExpr *start, const char *name,
                              const IrExpr *value) {
    const IrExpr *reg = hdl_register(m, name, value->bits);
    hdl_update(reg, start, value, (Span){0});
    return reg;
}

HdlDivider hdl_divider(HdlModule *m, const IrExpr *start, const IrExpr *is_signed, const IrExpr *a,
                       const IrExpr *b) {
    Arena *arena = m->arena;
    const IrExpr *zero = ir_const(arena, a->bits, 0),
                 *is_a_negative = ir_binary(arena, IR_AND, is_signed, top_bit(arena, a)),
                 *is_b_negative = ir_binary(arena, IR_AND, is_signed, top_bit(arena, b));
    const IrExpr *left = hdl_reset_register(m, "divide_left", bits_needed((uint64_t)a->bits), 0),
                 *is_busy = hdl_wire(m, "divide_busy", 1, ir_is_nonzero(arena, left));
    HdlDivision now = {hdl_register(m, "divide_rest", a->bits),
                       hdl_register(m, "divide_quotient", a->bits),
                       taken_at(m, start, "divisor", negated_if(arena, is_b_negative, b))},
                next = hdl_division_step(arena, now);
    hdl_update(left, is_busy, ir_binary(arena, IR_SUB, left, ir_const(arena, left->bits, 1)),
               (Span){0});
    hdl_update(now.rest, is_busy, next.rest, (Span){0});
    hdl_update(now.quotient, is_busy, next.quotient, (Span){0});
    hdl_update(left, start, ir_const(arena, left->bits, (uint64_t)a->bits), (Span){0});
    hdl_update(now.rest, start, zero, (Span){0});
    hdl_update(now.quotient, start, negated_if(arena, is_a_negative, a), (Span){0});
    const IrExpr *differ = taken_at(m, start, "quotient_negative",
                                    ir_binary(arena, IR_XOR, is_a_negative, is_b_negative));
    // Dividing by zero leaves the whole dividend in `rest`.
    return (HdlDivider){
        is_busy,
        ir_select(arena, ir_is_nonzero(arena, now.divisor), negated_if(arena, differ, now.quotient),
                  zero),
        negated_if(arena, taken_at(m, start, "rest_negative", is_a_negative), now.rest)};
}
