// Comparisons of several words, from whatever the machine can branch on.
#include "codegen/accumulator/scribe.h"

static void ask(Scribe *s, Op op, OpBlock *yes, OpBlock *no) {
    add_op(s, op);
    end_op_block(s, yes, no);
}

static void decide(Scribe *s, bool truth, OpBlock *yes, OpBlock *no) {
    end_op_block(s, truth ? yes : no, NULL);
}

static void test_word_equal(Scribe *s, Term x, Term y, OpBlock *yes, OpBlock *no) {
    if (is_constant(x) && is_constant(y))
        decide(s, x.value == y.value, yes, no);
    else if (is_constant(x))
        test_word_equal(s, y, x, yes, no);
    else if (term_is(y, 0))
        ask(s, (Op){JOB_COPY, .x = x, .asks = FLAG_ZERO}, yes, no);
    else if (can_do_job(s->r, JOB_SUB, y, FLAG_ZERO))
        ask(s, (Op){JOB_SUB, .x = x, y, .asks = FLAG_ZERO}, yes, no);
    else
        test_word_equal(s, add_sum(s, JOB_SUB, (Number){&x, 1}, (Number){&y, 1}).words[0],
                        number_term(0), yes, no);
}

// The words that must be zero are joined, and tested last.
static void test_equal(Scribe *s, Number x, Number y, OpBlock *yes, OpBlock *no) {
    bool joins = can_do_job(s->r, JOB_OR, home_term(HOME_ARGUMENTS), FLAG_KEPT);
    Term zero = number_term(0), joined = zero;
    for (int i = 0; i < x.count; i++) {
        if (joins && term_is(y.words[i], 0))
            continue;
        OpBlock *next = new_op_block(s);
        test_word_equal(s, x.words[i], y.words[i], next, no);
        start_op_block(s, next);
    }
    for (int i = x.count - 1; i >= 0 && joins; i--)
        joined = term_is(y.words[i], 0) ? add_job(s, JOB_OR, joined, x.words[i]) : joined;
    test_word_equal(s, joined, zero, yes, no);
}

static Term sign_bit(const Scribe *s) {
    return number_term((int64_t)((uint64_t)1 << (s->r->word_bits - 1)));
}

static void test_sign(Scribe *s, Term x, OpBlock *yes, OpBlock *no) {
    if (is_constant(x))
        decide(s, x.value & sign_bit(s).value, yes, no);
    else if (!s->skills->has_sign && s->skills->has_borrow)
        ask(s, (Op){JOB_SUB, .x = x, sign_bit(s), .asks = FLAG_CARRY}, no, yes);
    else if (!s->skills->has_sign && can_do_job(s->r, JOB_AND, x, FLAG_ZERO))
        ask(s, (Op){JOB_AND, .x = x, sign_bit(s), .asks = FLAG_ZERO}, no, yes);
    else
        ask(s, (Op){JOB_COPY, .x = x, .asks = FLAG_SIGN}, yes, no);
}

// If the top bits differ they decide, and if not, that of the difference does.
static void test_below_by_signs(Scribe *s, Term x, Term y, OpBlock *yes, OpBlock *no) {
    OpBlock *x_set = new_op_block(s), *x_clear = new_op_block(s), *alike = new_op_block(s);
    test_sign(s, x, x_set, x_clear);
    start_op_block(s, x_set);
    test_sign(s, y, alike, no);
    start_op_block(s, x_clear);
    test_sign(s, y, yes, alike);
    start_op_block(s, alike);
    test_sign(s, add_sum(s, JOB_SUB, (Number){&x, 1}, (Number){&y, 1}).words[0], yes, no);
}

static void test_below(Scribe *s, Number x, Number y, OpBlock *yes, OpBlock *no) {
    for (; y.count && term_is(y.words[0], 0); x.count--, y.count--) {
        x.words++;
        y.words++;
    }
    while (x.count && same_term(x.words[x.count - 1], y.words[x.count - 1]))
        y.count = --x.count;
    if (!x.count) {
        decide(s, false, yes, no);
        return;
    }
    Term x_top = x.words[x.count - 1], y_top = y.words[x.count - 1];
    if (is_constant(x_top) && is_constant(y_top)) {
        decide(s, x_top.value < y_top.value, yes, no);
    } else if (x.count > 1 && !(s->skills->chains_sums && s->skills->has_borrow)) {
        OpBlock *alike = new_op_block(s), *unlike = new_op_block(s);
        test_word_equal(s, x_top, y_top, alike, unlike);
        start_op_block(s, unlike);
        test_below(s, (Number){&x_top, 1}, (Number){&y_top, 1}, yes, no);
        start_op_block(s, alike);
        test_below(s, (Number){x.words, x.count - 1}, (Number){y.words, y.count - 1}, yes, no);
    } else if (!s->skills->has_borrow) {
        test_below_by_signs(s, x_top, y_top, yes, no);
    } else {
        for (int i = 0; i + 1 < x.count; i++)
            add_op(s, (Op){JOB_SUB, .x = x.words[i], y.words[i], i > 0, true});
        ask(s, (Op){JOB_SUB, .x = x_top, y_top, x.count > 1, .asks = FLAG_CARRY}, yes, no);
    }
}

// Flipping the top bit turns the signed order into the unsigned one.
static Number with_flipped_sign(Scribe *s, Number x) {
    Number flipped = {arena_copy(s->arena, x.words, sizeof(Term) * (size_t)x.count), x.count};
    Job job = can_do_job(s->r, JOB_XOR, sign_bit(s), FLAG_KEPT) ? JOB_XOR : JOB_ADD;
    flipped.words[x.count - 1] = add_job(s, job, x.words[x.count - 1], sign_bit(s));
    return flipped;
}

// The constant that is one more, unless `x` is none or the greatest.
static bool find_successor(Scribe *s, Number x, bool is_signed, Number *next) {
    uint64_t ones = bit_mask(s->r->word_bits);
    bool carry = true;
    *next = new_number(s, x.count);
    for (int i = 0; i < x.count; i++) {
        if (!is_constant(x.words[i]) ||
            (carry && i + 1 == x.count && term_is(x.words[i], ones >> is_signed)))
            return false;
        next->words[i] = number_term(
            (int64_t)job_apply(JOB_ADD, s->r->word_bits, (uint64_t)x.words[i].value, 0, &carry));
    }
    return true;
}

static bool is_zero(Number x) {
    for (int i = 0; i < x.count; i++)
        if (!term_is(x.words[i], 0))
            return false;
    return true;
}

static void test_less(Scribe *s, bool is_signed, Number x, Number y, OpBlock *yes, OpBlock *no) {
    if (is_signed && is_zero(y)) {
        test_sign(s, x.words[x.count - 1], yes, no);
        return;
    }
    x = is_signed ? with_flipped_sign(s, x) : x;
    test_below(s, x, is_signed ? with_flipped_sign(s, y) : y, yes, no);
}

void add_comparison(Scribe *s, IrOp op, Number x, Number y, OpBlock *yes, OpBlock *no) {
    bool is_signed = op == IR_SLT || op == IR_SLE;
    Number next;
    if (op == IR_EQ || op == IR_NE)
        test_equal(s, x, y, op == IR_EQ ? yes : no, op == IR_EQ ? no : yes);
    else if (op == IR_ULE || op == IR_SLE)
        add_comparison(s, is_signed ? IR_SLT : IR_ULT, y, x, no, yes);
    else if (find_successor(s, x, is_signed, &next)) // a constant is best subtracted
        test_less(s, is_signed, y, next, no, yes);
    else
        test_less(s, is_signed, x, y, yes, no);
}
