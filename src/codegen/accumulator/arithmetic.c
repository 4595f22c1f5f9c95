// Sums and shifts of several words: through the carry if the machine has one, and else without.
#include "codegen/accumulator/scribe.h"

static Number words_of(Number x, int first, int count) {
    return (Number){x.words + first, count};
}

Number add_inverse(Scribe *s, Number x) {
    Term ones = number_term((int64_t)bit_mask(s->r->word_bits));
    Number result = new_number(s, x.count);
    for (int i = 0; i < x.count; i++)
        result.words[i] = add_job(s, JOB_XOR, x.words[i], ones);
    return result;
}

// Adds or takes 1, in place, and goes on at `done`.
static void pass_carry_on(Scribe *s, Job job, Number sum, OpBlock *done) {
    Term wrapped = number_term(job == JOB_ADD ? 0 : (int64_t)bit_mask(s->r->word_bits));
    for (int i = 0; i < sum.count; i++) {
        add_op(s, (Op){job, sum.words[i], sum.words[i], number_term(1)});
        if (i + 1 == sum.count)
            break;
        OpBlock *higher = new_op_block(s);
        add_comparison(s, IR_EQ, words_of(sum, i, 1), (Number){&wrapped, 1}, higher, done);
        start_op_block(s, higher);
    }
    end_op_block(s, done, NULL);
}

// From the top down, so that each carry finds the words above it finished.
static void sum_by_branches(Scribe *s, Job job, Number sum, Number x, Number y) {
    for (int i = sum.count - 1; i >= 0; i--) {
        Op op = {job, sum.words[i], x.words[i], y.words[i], .asks = FLAG_CARRY};
        if (i + 1 == sum.count || term_is(y.words[i], 0) ||
            (job == JOB_ADD && term_is(x.words[i], 0))) {
            add_op(s, (Op){JOB_COPY, sum.words[i], add_job(s, job, x.words[i], y.words[i])});
            continue;
        }
        OpBlock *carried = new_op_block(s), *done = new_op_block(s);
        op.asks = can_plan(s->r, &op, 1) ? FLAG_CARRY : FLAG_KEPT;
        add_op(s, op);
        if (op.asks)
            end_op_block(s, carried, done);
        else
            add_comparison(s, IR_ULT, words_of(job == JOB_ADD ? sum : x, i, 1), words_of(y, i, 1),
                           carried, done);
        start_op_block(s, carried);
        pass_carry_on(s, job, words_of(sum, i + 1, sum.count - i - 1), done);
        start_op_block(s, done);
    }
}

Number add_sum(Scribe *s, Job job, Number x, Number y) {
    if (job == JOB_SUB && !s->skills->has_subtraction)
        return add_inverse(s, add_sum(s, JOB_ADD, add_inverse(s, x), y));
    Number sum = new_number(s, x.count);
    int first = 0;
    for (; first < x.count && (first + 1 == x.count || term_is(y.words[first], 0) ||
                               (job == JOB_ADD && term_is(x.words[first], 0)));
         first++)
        sum.words[first] = add_job(s, job, x.words[first], y.words[first]);
    int count = x.count - first;
    for (int i = first; i < x.count; i++)
        sum.words[i] = new_home(s);
    if (count && !s->skills->chains_sums)
        sum_by_branches(s, job, words_of(sum, first, count), words_of(x, first, count),
                        words_of(y, first, count));
    for (int i = first; i < x.count && s->skills->chains_sums; i++)
        add_op(s, (Op){job, sum.words[i], x.words[i], y.words[i], i > first, i + 1 < x.count});
    return sum;
}

static Term shift_word(Scribe *s, Job job, Term x, int count) {
    int bits = s->r->word_bits;
    if (!count)
        return x;
    if (is_constant(x) || can_do_job(s->r, job, number_term(count), FLAG_KEPT))
        return add_job(s, job, x, number_term(count));
    if (job == JOB_SHR && !can_do_job(s->r, job, number_term(1), FLAG_KEPT) &&
        can_do_job(s->r, JOB_SAR, number_term(1), FLAG_KEPT))
        return add_job(s, JOB_AND, shift_word(s, JOB_SAR, x, count),
                       number_term((int64_t)bit_mask(bits - count)));
    if (job == JOB_SAR && !can_do_job(s->r, job, number_term(1), FLAG_KEPT)) {
        uint64_t sign = (uint64_t)1 << (bits - 1);
        x = shift_word(s, JOB_SHR, add_job(s, JOB_ADD, x, number_term((int64_t)sign)), count);
        return add_job(s, JOB_ADD, x, number_term((int64_t)(-(sign >> count) & bit_mask(bits))));
    }
    for (int i = 0; i < count; i++)
        x = add_job(s, job, x, number_term(1));
    return x;
}

Term add_reversal(Scribe *s, Term x, int bits) {
    int cell = s->skills->module->cell_bits;
    if (bits == cell)
        return x;
    if (bits == 2 * cell && bits == s->r->word_bits &&
        can_do_job(s->r, JOB_SWAP, (Term){0}, FLAG_KEPT))
        return add_job(s, JOB_SWAP, x, (Term){0});
    Term reversed = number_term(0);
    for (int low = 0; low < bits; low += cell) {
        Term part = add_job(s, JOB_AND, shift_word(s, JOB_SHR, x, low),
                            number_term((int64_t)bit_mask(cell)));
        reversed = add_job(s, JOB_ADD, shift_word(s, JOB_SHL, reversed, cell), part);
    }
    return reversed;
}

// One of two numbers, by a test of one word.
static Term choose_word(Scribe *s, IrOp test, Term word, uint64_t if_so, uint64_t if_not) {
    Term chosen = new_home(s);
    OpBlock *yes = new_op_block(s), *after = new_op_block(s);
    add_op(s, (Op){JOB_COPY, chosen, number_term((int64_t)if_not)});
    add_comparison(s, test, (Number){&word, 1}, constant_number(s, 1, 0), yes, after);
    start_op_block(s, yes);
    add_op(s, (Op){JOB_COPY, chosen, number_term((int64_t)if_so)});
    end_op_block(s, after, NULL);
    start_op_block(s, after);
    return chosen;
}

Term add_sign_word(Scribe *s, Term top) {
    uint64_t ones = bit_mask(s->r->word_bits);
    if (is_constant(top))
        return number_term((uint64_t)top.value > ones / 2 ? (int64_t)ones : 0);
    if (!s->skills->chains_sums)
        return choose_word(s, IR_SLT, top, ones, 0);
    Term sign = new_home(s), zero = number_term(0);
    add_op(s, (Op){JOB_SUB, .x = number_term((int64_t)(ones / 2)), top, .carries_out = true});
    add_op(s, (Op){JOB_SUB, sign, zero, zero, .carries_in = true});
    return sign;
}

static Number shift_through_carry(Scribe *s, Job job, Number x) {
    Number result = new_homes(s, x.count);
    Term one = number_term(1);
    bool fetches_sign =
        job == JOB_SAR &&
        !can_plan(s->r, &(Op){job, result.words[0], result.words[0], one, .carries_out = true}, 1);
    if (fetches_sign)
        add_op(s, (Op){JOB_SHL, .x = x.words[x.count - 1], one, .carries_out = true});
    for (int n = 0; n < x.count; n++) {
        int i = job == JOB_SHL ? n : x.count - 1 - n;
        bool carries_in = n || fetches_sign;
        add_op(s, (Op){job == JOB_SAR && carries_in ? JOB_SHR : job, result.words[i], x.words[i],
                       one, carries_in, n + 1 < x.count});
    }
    return result;
}

// A long way in one direction is a whole word, and a short way back.
static Number shift_by_carries(Scribe *s, Job job, Number x, int count) {
    int back = s->r->word_bits - count;
    if (count * x.count <= back * (x.count + 1) + (job == JOB_SAR)) {
        for (int i = 0; i < count; i++)
            x = shift_through_carry(s, job, x);
        return x;
    }
    Number longer = new_number(s, x.count + 1);
    memcpy(longer.words + (job == JOB_SHL), x.words, sizeof(Term) * (size_t)x.count);
    longer.words[job == JOB_SHL ? 0 : x.count] =
        job == JOB_SAR ? add_sign_word(s, x.words[x.count - 1]) : number_term(0);
    for (int i = 0; i < back; i++)
        longer = shift_through_carry(s, job == JOB_SHL ? JOB_SHR : JOB_SHL, longer);
    return words_of(longer, job != JOB_SHL, x.count);
}

// The bits that a word hands to its neighbour.
static Term spill_over(Scribe *s, Job job, Term word, int count) {
    int bits = s->r->word_bits;
    if (count > 1 || is_constant(word) ||
        (job != JOB_SHL && !can_do_job(s->r, JOB_AND, word, FLAG_KEPT)))
        return shift_word(s, job == JOB_SHL ? JOB_SHR : JOB_SHL, word, bits - count);
    return job == JOB_SHL ? choose_word(s, IR_SLT, word, 1, 0)
                          : choose_word(s, IR_NE, add_job(s, JOB_AND, word, number_term(1)),
                                        (uint64_t)1 << (bits - 1), 0);
}

static Number shift_word_by_word(Scribe *s, Job job, Number x, int count) {
    if (job == JOB_SHL && count > 1 && !can_do_job(s->r, JOB_SHR, number_term(count), FLAG_KEPT))
        return shift_word_by_word(s, job, shift_word_by_word(s, job, x, count - 1), 1);
    Number result = new_number(s, x.count);
    for (int i = 0; i < x.count; i++) {
        int neighbour = job == JOB_SHL ? i - 1 : i + 1;
        bool is_inner = neighbour >= 0 && neighbour < x.count;
        result.words[i] =
            shift_word(s, job == JOB_SAR && is_inner ? JOB_SHR : job, x.words[i], count);
        if (is_inner)
            result.words[i] =
                add_job(s, JOB_ADD, result.words[i], spill_over(s, job, x.words[neighbour], count));
    }
    return result;
}

// By less than a word. Only the words that are not zero, and one beside them, can change.
static void shift_within(Scribe *s, Job job, Number x, int count) {
    int first = 0, end = x.count;
    while (first < end && term_is(x.words[first], 0))
        first++;
    while (first < end && term_is(x.words[end - 1], 0))
        end--;
    if (!count || first == end)
        return;
    job = job == JOB_SAR && end < x.count ? JOB_SHR : job;
    end += job == JOB_SHL && end < x.count;
    first -= job != JOB_SHL && first;
    Number part = words_of(x, first, end - first);
    bool has_barrel = count > 1 && can_do_job(s->r, JOB_SHR, number_term(count), FLAG_KEPT);
    Number shifted = s->skills->chains_shifts && !has_barrel
                         ? shift_by_carries(s, job, part, count)
                         : shift_word_by_word(s, job, part, count);
    memcpy(part.words, shifted.words, sizeof(Term) * (size_t)part.count);
}

Number add_shift(Scribe *s, Job job, Number x, uint64_t count) {
    uint64_t bits = (uint64_t)s->r->word_bits;
    int distance = (int)MIN(count / bits, (uint64_t)x.count), kept = x.count - distance;
    bool is_only_sign = job == JOB_SAR && count + 1 == bits * (uint64_t)x.count;
    Term filler = job == JOB_SAR && (distance || is_only_sign)
                      ? add_sign_word(s, x.words[x.count - 1])
                      : number_term(0);
    Number result = new_number(s, x.count);
    for (int i = 0; i < x.count; i++) {
        int source = job == JOB_SHL ? i - distance : i + distance;
        result.words[i] =
            source >= 0 && source < x.count && !is_only_sign ? x.words[source] : filler;
    }
    if (!is_only_sign)
        shift_within(s, job, words_of(result, job == JOB_SHL ? distance : 0, kept),
                     (int)(count % bits));
    return result;
}
