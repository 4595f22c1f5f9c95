// Choices, and tests as 0 or 1: by arithmetic, by conditional instructions, or by branches.
#include "codegen/select/compare.h"

static bool has_pins(const Rule *rule) {
    for (int i = 0; i < rule->operand_count; i++)
        if (rule->operands[i].pin != REG_NONE)
            return true;
    return false;
}

Rules rules_under(Selector *s, const Rules *rules, const IrExpr *predicate) {
    Rules found = {0};
    EACH (rule, *rules)
        if (predicate && ir_equal((*rule)->condition, predicate) && !has_pins(*rule))
            PUSH(s->arena, found, *rule);
    return found;
}

// The comparison must come straight before the instruction that reads its flags.
static const IrExpr *select_under(Selector *s, const Comparison *comparison, const Match *match) {
    select_match(s, match, match->trees[match->rule->result] ? REG_NONE : new_register(s));
    Step reader = s->block->steps.items[--s->block->steps.count];
    select_match(s, &comparison->match, REG_NONE)->holds_status = true;
    add_step(s, reader);
    return tree_register(s, (Reg)reader.operands[reader.rule->result]);
}

// With an instruction such as add-with-carry or set-on-condition.
static const IrExpr *read_flags(Selector *s, const IrExpr *tree, const IrExpr *test) {
    if (!s->target->flag_readers.count || !ir_is_comparison(test->op))
        return NULL;
    Comparison comparison = find_predicate(s, test);
    Rules rules = rules_under(s, &s->target->flag_readers, comparison.predicate);
    Match match = match_among(s, &rules, tree, FIRST_VIRTUAL);
    return match.rule && match.test == test ? select_under(s, &comparison, &match) : NULL;
}

typedef struct {
    Comparison comparison;
    Match match;
    int cost;
} Predication;

// Starts from `no`, and makes that `yes` if the test holds.
static Predication predicate(Selector *s, const IrExpr *test, const IrExpr *yes, const IrExpr *no) {
    Predication p = {find_predicate(s, test), .cost = UNCOVERED};
    Rules rules = rules_under(s, &s->target->conditionals, p.comparison.predicate);
    p.match = match_among(s, &rules, yes, FIRST_VIRTUAL);
    if (!p.match.rule && rules.count) {
        p.match = match_among(s, &rules, tree_register(s, FIRST_VIRTUAL), FIRST_VIRTUAL);
        for (int i = 0, count = 0; i < MAX_OPERANDS; i++)
            if (p.match.trees[i] && p.match.trees[i]->op == IR_VAR) {
                p.match.trees[i] = yes;
                p.match.cost += count++ ? UNCOVERED : tree_cost(s, yes);
            }
    }
    const Rule *rule = p.match.rule;
    if (!rule || (p.match.trees[rule->result] && !ir_equal(p.match.trees[rule->result], no)))
        return p;
    p.match.trees[rule->result] = no;
    bool is_replaced = no->op == IR_VAR && no->var->index == s->preferred;
    p.cost = p.comparison.match.cost + p.match.cost + tree_cost(s, no) - is_replaced;
    return p;
}

static const IrExpr *choose_by_predicate(Selector *s, const IrExpr *test, const IrExpr *yes,
                                         const IrExpr *no) {
    if (!s->target->conditionals.count || !ir_is_comparison(test->op))
        return NULL;
    Predication straight = predicate(s, test, yes, no);
    Predication crossed = predicate(s, tree_opposite(s, test), no, yes);
    const Predication *best = crossed.cost < straight.cost ? &crossed : &straight;
    return best->cost < UNCOVERED ? select_under(s, &best->comparison, &best->match) : NULL;
}

// What it costs to start from a tree that may then not be wanted.
static int waste_of(Selector *s, const IrExpr *tree) {
    return tree->op == IR_VAR && tree->var->index == s->preferred ? -1 : tree_cost(s, tree);
}

static const IrExpr *choose_by_branch(Selector *s, const IrExpr *test, const IrExpr *yes,
                                      const IrExpr *no) {
    bool starts_with_yes = waste_of(s, yes) <= waste_of(s, no);
    Reg chosen = new_register(s);
    Block *otherwise = new_block(s), *after = new_block(s);
    select_into(s, starts_with_yes ? yes : no, chosen);
    select_branch(s, test, starts_with_yes ? after : otherwise,
                  starts_with_yes ? otherwise : after);
    start_block(s, otherwise);
    select_into(s, starts_with_yes ? no : yes, chosen);
    end_block(s, after, NULL);
    start_block(s, after);
    return tree_register(s, chosen);
}

static const IrExpr *truth_of(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b) {
    return ir_resize(s->arena, tree_operation(s, op, a, b), s->target->word_bits, false);
}

static const IrExpr *with(Selector *s, IrOp op, const IrExpr *tree, uint64_t number) {
    return ir_binary(s->arena, op, tree, tree_constant(s, number));
}

// The cheapest so far of some trees that mean the same.
typedef struct {
    Selector *s;
    const IrExpr *tree;
    int cost;
} Cheapest;

static void offer(Cheapest *best, const IrExpr *tree) {
    int cost = cover_cost(best->s, tree);
    if (cost < best->cost)
        *best = (Cheapest){best->s, tree, cost};
}

static void offer_truth(Cheapest *best, const IrExpr *truth, bool is_opposite) {
    offer(best, is_opposite ? with(best->s, IR_XOR, truth, 1) : truth);
}

static void offer_equality(Cheapest *best, IrOp op, const IrExpr *difference, bool is_opposite) {
    Selector *s = best->s;
    const IrExpr *zero = s->compiler->zero;
    offer_truth(best, truth_of(s, op, difference, zero), is_opposite);
    offer_truth(best,
                op == IR_EQ ? truth_of(s, IR_ULT, difference, tree_constant(s, 1))
                            : truth_of(s, IR_ULT, zero, difference),
                is_opposite);
}

static void offer_comparison(Cheapest *best, const IrExpr *test, bool is_opposite) {
    Selector *s = best->s;
    IrOp op = test->op;
    const IrExpr *a = test->operands[0], *b = test->operands[1];
    offer_truth(best, truth_of(s, op, a, b), is_opposite);
    if (op == IR_EQ || op == IR_NE) {
        offer_equality(best, op, ir_binary(s->arena, IR_SUB, a, b), is_opposite);
        offer_equality(best, op, ir_binary(s->arena, IR_XOR, a, b), is_opposite);
    }
    if (op == IR_SLT && ir_is_const(b, 0))
        offer_truth(best, with(s, IR_LSHR, a, (uint64_t)a->bits - 1), is_opposite);
    if (op != IR_ULE && op != IR_SLE)
        return;
    IrOp strict = op == IR_ULE ? IR_ULT : IR_SLT;
    uint64_t least = op == IR_ULE ? 0 : (uint64_t)1 << (a->bits - 1);
    if (b->op == IR_CONST && !ir_is_const(with(s, IR_ADD, b, 1), least))
        offer_comparison(best, tree_operation(s, strict, a, with(s, IR_ADD, b, 1)), is_opposite);
    if (a->op == IR_CONST && a->value != least)
        offer_comparison(best, tree_operation(s, strict, with(s, IR_SUB, a, 1), b), is_opposite);
}

// A test as 0 or 1 without flags or branches. The tree is NULL if there is no way.
static Cheapest computed_truth(Selector *s, const IrExpr *test) {
    Cheapest best = {s, NULL, UNCOVERED};
    if (ir_is_comparison(test->op)) {
        offer_comparison(&best, test, false);
        offer_comparison(&best, tree_opposite(s, test), true);
    } else if (test->op != IR_CONST) {
        const IrExpr *a = computed_truth(s, test->operands[0]).tree;
        const IrExpr *b =
            a && test->op != IR_NOT ? computed_truth(s, test->operands[1]).tree : NULL;
        if (a && (b || test->op == IR_NOT))
            offer(&best, b ? tree_operation(s, test->op, a, b) : with(s, IR_XOR, a, 1));
    }
    return best;
}

const IrExpr *expand_truth(Selector *s, const IrExpr *test) {
    const IrExpr *one = tree_constant(s, 1), *zero = s->compiler->zero;
    const IrExpr *truth = computed_truth(s, test).tree;
    truth =
        truth ? truth : read_flags(s, ir_resize(s->arena, test, s->target->word_bits, false), test);
    truth = truth ? truth : choose_by_predicate(s, test, one, zero);
    return truth ? truth : choose_by_branch(s, test, one, zero);
}

// Between constants that are a power of two apart, or 1 in either direction.
static const IrExpr *choose_by_arithmetic(Selector *s, const IrExpr *test, const IrExpr *yes,
                                          const IrExpr *no) {
    if (yes->op != IR_CONST || no->op != IR_CONST)
        return NULL;
    Cheapest best = {s, NULL,
                     3 * cover_cost(s, with(s, IR_ADD, tree_register(s, FIRST_VIRTUAL), 1))};
    best.cost = best.cost < UNCOVERED ? best.cost + 1 : 0;
    for (int is_crossed = 0; is_crossed < 2; is_crossed++) {
        uint64_t base = is_crossed ? yes->value : no->value;
        uint64_t step = ((is_crossed ? no->value : yes->value) - base) & bit_mask(yes->bits);
        const IrExpr *truth =
            is_power_of_two(step)
                ? computed_truth(s, is_crossed ? tree_opposite(s, test) : test).tree
                : NULL;
        if (truth)
            offer(&best,
                  with(s, IR_ADD, with(s, IR_SHL, truth, (uint64_t)bits_needed(step) - 1), base));
    }
    return best.tree;
}

static const IrExpr *choose_by_reader(Selector *s, const IrExpr *test, const IrExpr *yes,
                                      const IrExpr *no) {
    return read_flags(s, CLONE(s->arena, IrExpr, IR_SELECT, yes->bits, .operands = {test, yes, no}),
                      test);
}

const IrExpr *expand_choice(Selector *s, const IrExpr *test, const IrExpr *yes, const IrExpr *no) {
    const IrExpr *chosen = choose_by_arithmetic(s, test, yes, no);
    if (!chosen && s->target->flag_readers.count)
        chosen = choose_by_reader(s, test, yes, no);
    if (!chosen && s->target->flag_readers.count)
        chosen = choose_by_reader(s, tree_opposite(s, test), no, yes);
    chosen = chosen ? chosen : choose_by_predicate(s, test, yes, no);
    return chosen ? chosen : choose_by_branch(s, test, yes, no);
}

const IrExpr *expand_carry(Selector *s, const IrExpr *tree) {
    if (tree->op != IR_ADD && tree->op != IR_SUB)
        return NULL;
    for (int side = tree->op == IR_SUB; side < 2; side++) {
        const IrExpr *truth = tree->operands[side], *rest = tree->operands[!side];
        if (truth->op != IR_ZEXT || !ir_is_comparison(truth->operands[0]->op))
            continue;
        const IrExpr *test = truth->operands[0], *sum = read_flags(s, tree, test);
        if (sum || !s->target->conditionals.count || !find_predicate(s, test).predicate)
            return sum;
        rest = select_once(s, rest);
        sum = choose_by_predicate(s, test, with(s, tree->op, rest, 1), rest);
        return sum ? sum : tree_operation(s, tree->op, rest, truth);
    }
    return NULL;
}
