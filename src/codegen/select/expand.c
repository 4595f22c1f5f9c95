// General expansions: what a machine lacks, in terms of simpler operations. Each
// asks first for those that could lead back to it.
#include "codegen/select/address.h"

static const char *const operation_words[IR_OP_COUNT] = {
    [IR_LOAD] = "loads a register from an address that another one holds",
    [IR_ADD] = "adds two registers",
    [IR_SUB] = "subtracts, negates or inverts a register",
    [IR_NEG] = "subtracts, negates or inverts a register",
    [IR_NOT] = "subtracts, negates or inverts a register",
    [IR_AND] = "takes the bitwise and of two registers, or shifts a register right",
};

static bool is_covered(Selector *s, const IrExpr *tree) {
    return match_value(s, tree, FIRST_VIRTUAL).rule;
}

static bool can_invert(Selector *s) {
    return has_operation(s, IR_NOT) || has_operation(s, IR_XOR);
}

static const IrExpr *in_register(Selector *s, const IrExpr *tree) {
    return tree_register(s, select_register(s, tree));
}

static const IrExpr *inverse(Selector *s, const IrExpr *x) {
    return tree_operation(s, IR_NOT, x, NULL);
}

// The first of `and` and `or` whose inverse the machine can make, if need be in two steps; or 0.
static IrOp inverted_operation(Selector *s) {
    const IrExpr *a = tree_register(s, FIRST_VIRTUAL), *b = tree_register(s, FIRST_VIRTUAL + 1);
    for (IrOp op = IR_AND; op <= IR_OR; op++) {
        Match match = match_value(s, inverse(s, tree_operation(s, op, a, b)), FIRST_VIRTUAL);
        if (match_is_single(&match))
            return op;
    }
    for (IrOp op = IR_AND; op <= IR_OR; op++)
        if (has_operation(s, op) && (can_invert(s) || has_operation(s, IR_SUB)))
            return op;
    return 0;
}

bool has_logic(Selector *s) {
    return inverted_operation(s);
}

static const IrExpr *expand_logic(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b) {
    IrOp inverted = inverted_operation(s);
    if (!inverted)
        return NULL;
    if (inverted != op) {
        a = ir_unary(s->arena, IR_NOT, a);
        b = ir_unary(s->arena, IR_NOT, b);
    }
    a = in_register(s, a);
    b = in_register(s, b);
    const IrExpr *result = inverse(s, tree_operation(s, inverted, a, b));
    return inverted == op ? inverse(s, in_register(s, result)) : result;
}

static const IrExpr *expand_not(Selector *s, const IrExpr *x) {
    if (has_operation(s, IR_NOT)) // by taking one register twice
        return inverse(s, in_register(s, x));
    const IrExpr *ones = tree_constant(s, UINT64_MAX);
    if (has_operation(s, IR_XOR))
        return tree_operation(s, IR_XOR, x, ones);
    return has_operation(s, IR_SUB) ? tree_operation(s, IR_SUB, ones, x) : NULL;
}

static const IrExpr *expand_negation(Selector *s, const IrExpr *x) {
    if (has_operation(s, IR_SUB))
        return tree_operation(s, IR_SUB, s->compiler->zero, x);
    if (!can_invert(s))
        return NULL;
    return tree_operation(s, IR_ADD, tree_operation(s, IR_NOT, x, NULL), tree_constant(s, 1));
}

// For a right shift that leaves only the sign.
static const IrExpr *expand_sign(Selector *s, const IrExpr *tree) {
    const IrExpr *x = tree->operands[0];
    const IrExpr *other =
        tree_operation(s, tree->op == IR_ASHR ? IR_LSHR : IR_ASHR, x, tree->operands[1]);
    if (is_covered(s, other))
        return tree_operation(s, IR_NEG, other, NULL);
    const IrExpr *is_negative = tree_operation(s, IR_SLT, x, s->compiler->zero);
    return tree->op == IR_LSHR
               ? expand_truth(s, is_negative)
               : expand_choice(s, is_negative, tree_constant(s, UINT64_MAX), s->compiler->zero);
}

// By a constant: one place at a time.
static const IrExpr *expand_shift(Selector *s, const IrExpr *tree) {
    const IrExpr *x = tree->operands[0], *count = tree->operands[1], *one = tree_constant(s, 1);
    bool has_single = is_covered(s, tree_operation(s, tree->op, x, one));
    if (ir_is_const(count, (uint64_t)tree->bits - 1) && tree->op != IR_SHL)
        return expand_sign(s, tree);
    if (count->op == IR_CONST && !has_single && tree->op == IR_LSHR &&
        (is_covered(s, tree_operation(s, IR_ASHR, x, count)) ||
         is_covered(s, tree_operation(s, IR_ASHR, x, one))))
        return tree_operation(s, IR_AND, tree_operation(s, IR_ASHR, x, count),
                              tree_constant(s, bit_mask(tree->bits) >> count->value));
    if (count->op == IR_CONST && !has_single && tree->op == IR_ASHR) {
        uint64_t sign = (uint64_t)1 << (tree->bits - 1);
        x = tree_operation(s, IR_LSHR, tree_operation(s, IR_ADD, x, tree_constant(s, sign)), count);
        return tree_operation(s, IR_ADD, x, tree_constant(s, -(sign >> count->value)));
    }
    if (count->op != IR_CONST || (!has_single && tree->op != IR_SHL))
        return NULL;
    for (uint64_t i = 0; i < MIN(count->value, (uint64_t)tree->bits); i++) {
        x = in_register(s, x);
        x = has_single ? tree_operation(s, tree->op, x, one) : tree_operation(s, IR_ADD, x, x);
    }
    return x;
}

// Keeps the low `bits` by shifting them to the top and back; NULL if `back` is lacking.
static const IrExpr *shift_up_and_down(Selector *s, const IrExpr *x, int bits, IrOp back) {
    const IrExpr *count = tree_constant(s, (uint64_t)(x->bits - bits));
    const IrExpr *shifted = tree_operation(s, back, tree_operation(s, IR_SHL, x, count), count);
    bool has_single =
        back == IR_LSHR && is_covered(s, tree_operation(s, back, x, tree_constant(s, 1)));
    return has_single || is_covered(s, shifted) ? shifted : NULL;
}

static const IrExpr *expand_and(Selector *s, const IrExpr *x, const IrExpr *mask) {
    const IrExpr *shifted = mask->op == IR_CONST && is_power_of_two(mask->value + 1)
                                ? shift_up_and_down(s, x, bits_needed(mask->value), IR_LSHR)
                                : NULL;
    return shifted ? shifted : expand_logic(s, IR_AND, x, mask);
}

static const IrExpr *expand_sign_extension(Selector *s, const IrExpr *narrow) {
    const IrExpr *x = narrow->operands[0];
    const IrExpr *shifted = shift_up_and_down(s, x, narrow->bits, IR_ASHR);
    if (shifted)
        return shifted;
    uint64_t sign = (uint64_t)1 << (narrow->bits - 1);
    x = ir_binary(s->arena, IR_ADD, x, tree_constant(s, sign));
    x = tree_operation(s, IR_AND, x, tree_constant(s, bit_mask(narrow->bits)));
    return tree_operation(s, IR_ADD, x, tree_constant(s, -sign));
}

// By way of the load that extends in the other way.
static const IrExpr *expand_narrow_load(Selector *s, const IrExpr *load, bool is_signed) {
    const IrExpr *other = tree_load(s, load->operands[0], load->bits, !is_signed);
    if (!is_covered(s, other))
        return NULL;
    other = select_once(s, other);
    return is_signed ? tree_sign_extension(s, other, load->bits)
                     : tree_operation(s, IR_AND, other, tree_constant(s, bit_mask(load->bits)));
}

Match match_producer(Selector *s, const IrExpr *tree) {
    Match best = {0};
    EACH (rule, s->target->producers)
        if ((*rule)->value->op == tree->op && s->target->fetchers[(*rule)->place])
            best = cheaper(best, match_use(s, *rule, tree));
    return best;
}

static const IrExpr *produce_and_fetch(Selector *s, const IrExpr *tree) {
    Match producer = match_producer(s, tree);
    if (!producer.rule)
        return NULL;
    Reg fetched = new_register(s);
    select_match(s, &producer, REG_NONE)->holds_status = true;
    select_match(s, &(Match){s->target->fetchers[producer.rule->place]}, fetched);
    return tree_register(s, fetched);
}

// NULL if there is no expansion.
static const IrExpr *expansion_of(Selector *s, const IrExpr *tree) {
    const IrExpr *a = tree->operands[0], *b = tree->operands[1];
    switch (tree->op) {
    case IR_NOT: return expand_not(s, a);
    case IR_NEG: return expand_negation(s, a);
    case IR_SUB: return tree_operation(s, IR_ADD, a, tree_operation(s, IR_NEG, b, NULL));
    case IR_ADD:
        return has_operation(s, IR_SUB)
                   ? tree_operation(s, IR_SUB, a, ir_unary(s->arena, IR_NEG, b))
                   : NULL;
    case IR_AND: return expand_and(s, a, b);
    case IR_OR: return expand_logic(s, IR_OR, a, b);
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return expand_shift(s, tree);
    case IR_ZEXT: return a->bits == 1 ? expand_truth(s, a) : expand_narrow_load(s, a, false);
    case IR_SEXT:
        return a->op == IR_TRUNC ? expand_sign_extension(s, a) : expand_narrow_load(s, a, true);
    case IR_SELECT: return expand_choice(s, a, b, tree->operands[2]);
    default: return produce_and_fetch(s, tree);
    }
}

void expand_value(Selector *s, const IrExpr *tree, Reg to) {
    if (address_in(tree)) {
        report_lack(s->compiler, s->span, "loads a number into a register, for an address");
        return;
    }
    const IrExpr *expansion = expansion_of(s, tree);
    if (expansion) {
        select_into(s, expansion, to);
        return;
    }
    IrOp op = tree->op == IR_ZEXT || tree->op == IR_SEXT ? IR_LOAD : tree->op;
    report_lack(s->compiler, s->span,
                operation_words[op]
                    ? operation_words[op]
                    : arena_printf(s->compiler->arena, "does `%s` on registers", ir_ops[op].name));
}
