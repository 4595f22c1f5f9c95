// Sums of narrow terms, such as a filter's. Widening each term to 64 bits takes most of their time,
// so C adds the terms in pairs first, where a pair fits 32 bits.
#include "jv/software/printer.h"

// What the statement adds to a local of more than 32 bits; or NULL.
static const IrExpr *term_of(Printer *p, const IrStmt *s) {
    if (s->kind != IR_ASSIGN ||
        !(jv_home(p, variable_of(s->var))->is_loose ||
          (s->var->bits == 64 && variable_of(s->var)->type->kind != TYPE_IEEE)))
        return NULL;
    const IrExpr *sum = s->value->op == IR_TRUNC ? s->value->operands[0] : s->value;
    if (sum->op != IR_ADD || s->var->storage != IR_LOCAL)
        return NULL;
    const IrExpr *old = sum->operands[0];
    old = old->op == IR_SEXT || old->op == IR_ZEXT ? old->operands[0] : old;
    return old->op == IR_VAR && old->var == s->var ? sum->operands[1] : NULL;
}

static Code term_ahead(Printer *p, const JvVariable *counter, int64_t passes, const IrExpr *term,
                       int bits) {
    Home *home = jv_home(p, counter);
    const char *name = home->before;
    home->before = arena_printf(p->arena, "(%s + %d)", name, (int)passes);
    Code code = jv_number(p, term, bits);
    home->before = name;
    return code;
}

static const char *added(Printer *p, const char *sum, const char *term) {
    return arena_printf(p->arena, "%s = (uint64_t)%s + %s;", sum, sum, term);
}

bool jv_print_paired_sum(Printer *p, const Loop *loop, const IrStmt *s) {
    const IrExpr *term = p->dialect == DIALECT_C ? term_of(p, s) : NULL;
    if (!term || !loop->counter || loop->counter->var.bits != 32 || loop->stride != 1 ||
        loop->trip_count < 4 || loop->trip_count % 2)
        return false;
    Interval values = range_signed_bounds(loop->values);
    int64_t half = loop->trip_count / 2;
    Code first = jv_number(p, term, s->var->bits);
    const char *sum = jv_place(p, variable_of(s->var), NULL), *k = jv_place(p, loop->counter, NULL);
    Map words = {0};
    jv_count_words(p->arena, &words, first.text);
    Bounds pair = {2 * first.bounds.low, 2 * first.bounds.high};
    if (pair.high - pair.low > UINT32_MAX || pair.low < INT32_MIN || jv_word_count(&words, sum) ||
        values.low < 0 || values.high >= INT32_MAX)
        return false;
    Code bias = jv_literal(p, MAX(pair.high - INT32_MAX, 0), false);
    Code both =
        jv_arithmetic(p, first, IR_ADD, term_ahead(p, loop->counter, half, term, s->var->bits), 32);
    both = bias.bounds.low ? jv_arithmetic(p, both, IR_SUB, bias, 32) : both;
    jv_line(p, loop->span, "JV_ROLLED for (%s = %d; %s < %d; %s++) {", k, (int)values.low, k,
            (int)(values.low + half), k);
    jv_line(p, s->span, "    %s",
            added(p, sum, jv_operand(p, jv_exact(p, both, 32, true), LEVEL_UNARY)));
    jv_line(p, (Span){0}, "}");
    if (bias.bounds.low)
        jv_line(p, s->span, "%s", added(p, sum, jv_literal(p, bias.bounds.low * half, false).text));
    jv_line(p, loop->span, "%s = %d;", k, (int)values.high + 1);
    return true;
}
