// Values as numbers of several words, and the operations on them. A test is not computed where it
// stands, but where it is branched on.
#include "codegen/accumulator/lowerer.h"

static Term word_constant(const Lowerer *l, uint64_t value) {
    return number_term((int64_t)(value & bit_mask(l->s->r->word_bits)));
}

Number resized_number(Lowerer *l, Number x, int count) {
    Number result = constant_number(l->s, count, 0);
    memcpy(result.words, x.words, sizeof(Term) * (size_t)MIN(count, x.count));
    return result;
}

Number extended_number(Lowerer *l, Number x, int bits, int count, bool is_signed) {
    int used = words_for(l, bits), top_bits = bits - (used - 1) * l->s->r->word_bits;
    Number result = resized_number(l, resized_number(l, x, used), count);
    Term *top = &result.words[used - 1];
    *top = add_job(l->s, JOB_AND, *top, word_constant(l, bit_mask(top_bits)));
    if (is_signed && top_bits < l->s->r->word_bits) {
        uint64_t sign = (uint64_t)1 << (top_bits - 1);
        *top = add_job(l->s, JOB_AND, add_job(l->s, JOB_ADD, *top, word_constant(l, sign)),
                       word_constant(l, bit_mask(top_bits)));
        *top = add_job(l->s, JOB_ADD, *top, word_constant(l, -sign));
    }
    for (int i = used; i < count && is_signed; i++)
        result.words[i] = i > used ? result.words[used] : add_sign_word(l->s, *top);
    return result;
}

// With zeros for the words that no member of the range has.
static Number within(Lowerer *l, Number x, Range range, int bits) {
    if (bits > IR_MAX_BITS || range_is_empty(range))
        return x;
    int needed = words_for(l, bits_needed(range_unsigned_greatest(range, bits)));
    return needed < x.count ? resized_number(l, resized_number(l, x, needed), x.count) : x;
}

void define_number(Lowerer *l, const SsaValue *value, Number x, bool is_clean) {
    Lowered *lowered = &l->values[value->id];
    x = resized_number(l, x, words_for(l, value->bits));
    lowered->loose = l->bounds ? within(l, x, range_of(l->bounds, value), value->bits) : x;
    lowered->clean =
        is_clean ? lowered->loose : extended_number(l, lowered->loose, value->bits, x.count, false);
}

Number clean_number(Lowerer *l, const SsaValue *value) {
    int count = words_for(l, value->bits);
    if (!ssa_is_placeless(value))
        return l->values[value->id].clean;
    if (value->kind <= SSA_UNDEFINED)
        return constant_number(l->s, count, value->kind == SSA_CONSTANT ? value->constant : 0);
    Address address = address_of_placeless(l, value);
    Number whole = resized_number(l, address_number(l, &address), count);
    return value->bits < l->module->address_bits
               ? extended_number(l, whole, value->bits, count, false)
               : whole;
}

Number loose_number(Lowerer *l, const SsaValue *value) {
    return ssa_is_placeless(value) ? clean_number(l, value) : l->values[value->id].loose;
}

static Number as_known_at(Lowerer *l, Number x, const SsaValue *user, int index) {
    return l->bounds
               ? within(l, x, range_of_operand(l->bounds, user, index), user->operands[index]->bits)
               : x;
}

Number clean_operand(Lowerer *l, const SsaValue *user, int index) {
    return as_known_at(l, clean_number(l, user->operands[index]), user, index);
}

static Number loose_operand(Lowerer *l, const SsaValue *user, int index) {
    return as_known_at(l, loose_number(l, user->operands[index]), user, index);
}

static bool is_natural(const Lowerer *l, const SsaValue *user, int index) {
    return l->bounds && user->operands[index]->bits <= IR_MAX_BITS &&
           range_is_natural(range_of_operand(l->bounds, user, index));
}

static Number signed_operand(Lowerer *l, const SsaValue *user, int index, int count) {
    return is_natural(l, user, index) ? resized_number(l, clean_operand(l, user, index), count)
                                      : extended_number(l, loose_operand(l, user, index),
                                                        user->operands[index]->bits, count, true);
}

// ---- Tests

static bool is_logic(const SsaValue *value) {
    IrOp op = value->op;
    return value->kind == SSA_OPERATION && value->bits == 1 &&
           (op == IR_NOT || op == IR_AND || op == IR_OR);
}

void find_wanted_tests(Lowerer *l) {
    EACH_VALUE (item, l->function) {
        const SsaValue *user = *item;
        // Branching on shared logic again and again could take exponential room.
        l->values[user->id].is_wanted |= is_logic(user) && user->use_count > 1;
        bool branches = user->kind == SSA_BRANCH || ssa_is_operation(user, IR_SELECT);
        for (int i = branches; i < user->operand_count && !is_logic(user); i++)
            if (!ssa_is_placeless(user->operands[i]))
                l->values[user->operands[i]->id].is_wanted = true;
    }
}

static void compare(Lowerer *l, const SsaValue *test, OpBlock *yes, OpBlock *no) {
    IrOp op = test->op;
    int count = words_for(l, test->operands[0]->bits);
    if (op >= IR_SLT && is_natural(l, test, 0) && is_natural(l, test, 1))
        op = op == IR_SLT ? IR_ULT : IR_ULE;
    Number x = op >= IR_SLT ? signed_operand(l, test, 0, count) : clean_operand(l, test, 0);
    Number y = op >= IR_SLT ? signed_operand(l, test, 1, count) : clean_operand(l, test, 1);
    add_comparison(l->s, op, x, y, yes, no);
}

void branch_on_test(Lowerer *l, const SsaValue *test, OpBlock *yes, OpBlock *no) {
    if (ssa_is_placeless(test) || l->values[test->id].clean.count) {
        add_comparison(l->s, IR_NE, clean_number(l, test), constant_number(l->s, 1, 0), yes, no);
    } else if (ssa_is_comparison(test)) {
        compare(l, test, yes, no);
    } else if (test->op == IR_NOT) {
        branch_on_test(l, test->operands[0], no, yes);
    } else {
        OpBlock *undecided = new_op_block(l->s);
        branch_on_test(l, test->operands[0], test->op == IR_AND ? undecided : yes,
                       test->op == IR_AND ? no : undecided);
        start_op_block(l->s, undecided);
        branch_on_test(l, test->operands[1], yes, no);
    }
}

static Number choose(Lowerer *l, const SsaValue *test, Number if_so, Number if_not) {
    Number chosen = new_homes(l->s, if_so.count);
    OpBlock *ways[] = {new_op_block(l->s), new_op_block(l->s)}, *after = new_op_block(l->s);
    branch_on_test(l, test, ways[0], ways[1]);
    for (int i = 0; i < 2; i++) {
        start_op_block(l->s, ways[i]);
        add_copies(l->s, chosen, i ? if_not : if_so);
        end_op_block(l->s, after, NULL);
    }
    start_op_block(l->s, after);
    for (int i = 0; i < chosen.count; i++)
        chosen.words[i] =
            same_term(if_so.words[i], if_not.words[i]) ? if_so.words[i] : chosen.words[i];
    return chosen;
}

// ---- Arithmetic

static Number word_by_word(Lowerer *l, Job job, Number x, Number y) {
    Number result = new_number(l->s, x.count);
    for (int i = 0; i < x.count; i++)
        result.words[i] = add_job(l->s, job, x.words[i], y.words[i]);
    return result;
}

// Adding a small negative number is better done as a subtraction, whose upper words are zero.
static Number sum_of(Lowerer *l, const SsaValue *value) {
    const SsaValue *addend = value->operands[1];
    Number x = loose_operand(l, value, 0);
    if (addend->kind == SSA_CONSTANT && value->bits <= IR_MAX_BITS &&
        l->s->skills->has_subtraction && addend->constant >> (value->bits - 1))
        return add_sum(l->s, JOB_SUB, x,
                       constant_number(l->s, x.count, -addend->constant & bit_mask(value->bits)));
    return add_sum(l->s, JOB_ADD, x, loose_operand(l, value, 1));
}

static Number shifted(Lowerer *l, const SsaValue *value) {
    uint64_t count = value->operands[1]->constant;
    if (value->op == IR_SHL)
        return add_shift(l->s, JOB_SHL, loose_operand(l, value, 0), count);
    if (value->op == IR_LSHR || is_natural(l, value, 0))
        return add_shift(l->s, JOB_SHR, clean_operand(l, value, 0), count);
    return add_shift(l->s, JOB_SAR, signed_operand(l, value, 0, words_for(l, value->bits)), count);
}

static Number loose_result(Lowerer *l, const SsaValue *value) {
    Scribe *s = l->s;
    int count = words_for(l, value->bits);
    switch (value->op) {
    case IR_NOT: return add_inverse(s, loose_operand(l, value, 0));
    case IR_NEG:
        return add_sum(s, JOB_SUB, constant_number(s, count, 0), loose_operand(l, value, 0));
    case IR_SEXT: return signed_operand(l, value, 0, count);
    case IR_ADD: return sum_of(l, value);
    case IR_SUB: return add_sum(s, JOB_SUB, loose_operand(l, value, 0), loose_operand(l, value, 1));
    case IR_SHL:
    case IR_ASHR: return shifted(l, value);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return word_by_word(l, (Job)(JOB_AND + value->op - IR_AND), loose_operand(l, value, 0),
                            loose_operand(l, value, 1));
    default: return loose_operand(l, value, 0);
    }
}

void lower_operation(Lowerer *l, const SsaValue *value) {
    IrOp op = value->op;
    if (ssa_is_comparison(value) || is_logic(value)) {
        if (l->values[value->id].is_wanted)
            define_number(
                l, value,
                choose(l, value, constant_number(l->s, 1, 1), constant_number(l->s, 1, 0)), true);
    } else if (op == IR_SELECT) {
        Number if_so = clean_number(l, value->operands[1]);
        define_number(l, value,
                      choose(l, value->operands[0], if_so, clean_number(l, value->operands[2])),
                      true);
    } else if (op == IR_ZEXT || op == IR_LSHR) {
        define_number(l, value, op == IR_ZEXT ? clean_operand(l, value, 0) : shifted(l, value),
                      true);
    } else {
        define_number(l, value, loose_result(l, value),
                      op == IR_AND && value->operands[1]->kind == SSA_CONSTANT);
    }
}
