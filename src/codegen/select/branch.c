// Selects branches, and works round the comparisons that a machine lacks.
#include "codegen/select/address.h"
#include "codegen/select/compare.h"

static void follow_plan(Selector *s, const Comparison *comparison, Block *yes, Block *no) {
    const Plan *plan = &comparison->plan;
    // The way to yes and no, and then to each branch.
    Block *places[2 + MAX_PLAN_BRANCHES], **block_of = places + 2;
    block_of[GO_TO_YES] = comparison->is_negated ? no : yes;
    block_of[GO_TO_NO] = comparison->is_negated ? yes : no;
    for (int i = 1; i < plan->count; i++)
        block_of[i] = new_block(s);
    Step *first = select_match(s, &comparison->match, REG_NONE);
    first->holds_status = !comparison->match.rule->condition;
    for (int i = 0; i < plan->count; i++) {
        const PlannedBranch *branch = &plan->branches[i];
        if (i)
            start_block(s, block_of[i]);
        Step *step =
            comparison->match.rule->condition ? first : add_step(s, (Step){.rule = branch->rule});
        step->kind = STEP_BRANCH;
        step->holds_status = branch->taken > 0 || branch->otherwise > 0;
        if (branch->opposite && (!comparison->match.rule->condition ||
                                 match_is_allowed(&comparison->match, branch->opposite)))
            step->opposite = branch->opposite;
        end_block(s, block_of[branch->taken], block_of[branch->otherwise]);
    }
}

static bool try_branch(Selector *s, const IrExpr *test, Block *yes, Block *no) {
    Comparison comparison = find_comparison(s, test);
    if (comparison.match.rule)
        follow_plan(s, &comparison, yes, no);
    return comparison.match.rule;
}

static const IrExpr *against_zero(Selector *s, IrOp op, const IrExpr *tree) {
    return tree_operation(s, op, tree, s->compiler->zero);
}

// With an instruction that leaves the outcome in a register.
static bool try_truth_value(Selector *s, const IrExpr *test, Block *yes, Block *no) {
    const IrExpr *truth = ir_resize(s->arena, test, s->target->word_bits, false);
    return match_value(s, truth, FIRST_VIRTUAL).rule &&
           try_branch(s, against_zero(s, IR_NE, truth), yes, no);
}

static bool try_as_it_is(Selector *s, const IrExpr *test, Block *yes, Block *no) {
    return try_branch(s, test, yes, no) || try_truth_value(s, test, yes, no) ||
           try_truth_value(s, tree_opposite(s, test), no, yes);
}

// Flipping the top bits turns the signed order into the unsigned one, and back.
static const IrExpr *in_other_order(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b) {
    const IrExpr *sign = tree_constant(s, (uint64_t)1 << (a->bits - 1));
    return tree_operation(s, op == IR_SLT ? IR_ULT : IR_SLT, ir_binary(s->arena, IR_ADD, a, sign),
                          ir_binary(s->arena, IR_ADD, b, sign));
}

static bool try_sign(Selector *s, const IrExpr *tree, Block *yes, Block *no) {
    if (tree->op == IR_CONST) {
        end_block(s, sign_extend(tree->value, tree->bits) < 0 ? yes : no, NULL);
        return true;
    }
    const IrExpr *sign = tree_constant(s, (uint64_t)1 << (tree->bits - 1));
    return try_branch(s, against_zero(s, IR_SLT, tree), yes, no) ||
           (s->compiler->traits.costs[IR_AND] &&
            try_branch(s, against_zero(s, IR_NE, tree_operation(s, IR_AND, tree, sign)), yes, no));
}

// With nothing but a sign to test: if the signs differ they decide, and if not, the difference's
// does.
static bool try_by_signs(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b, Block *yes,
                         Block *no) {
    Block *a_set = new_block(s), *a_clear = new_block(s), *alike = new_block(s);
    a = select_once(s, a);
    b = select_once(s, b);
    bool can = try_sign(s, a, a_set, a_clear);
    start_block(s, a_set);
    can &= try_sign(s, b, alike, op == IR_SLT ? yes : no);
    start_block(s, a_clear);
    can &= try_sign(s, b, op == IR_SLT ? no : yes, alike);
    start_block(s, alike);
    return try_sign(s, ir_binary(s->arena, IR_SUB, a, b), yes, no) && can;
}

// The same against a constant, whose sign is known.
static bool try_one_sign(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b, Block *yes,
                         Block *no) {
    if (a->op == IR_CONST && b->op != IR_CONST) {
        const IrExpr *above = tree_constant(s, a->value + 1);
        bool wraps = above->value == (op == IR_SLT ? (uint64_t)1 << (a->bits - 1) : 0);
        return !wraps && try_one_sign(s, op, b, above, no, yes);
    }
    if (b->op != IR_CONST)
        return false;
    if (op == IR_SLT && !b->value)
        return try_sign(s, a, yes, no);
    bool set_means_yes = op == IR_SLT, is_b_negative = sign_extend(b->value, b->bits) < 0;
    Block *alike = new_block(s), *decided = set_means_yes != is_b_negative ? yes : no;
    a = select_once(s, a);
    if (!try_sign(s, a, is_b_negative ? alike : decided, is_b_negative ? decided : alike))
        return false;
    start_block(s, alike);
    return try_sign(s, ir_binary(s->arena, IR_SUB, a, b), yes, no);
}

static bool try_comparison(Selector *s, const IrExpr *test, Block *yes, Block *no) {
    if (try_as_it_is(s, test, yes, no))
        return true;
    IrOp op = test->op;
    const IrExpr *a = test->operands[0], *b = test->operands[1];
    if (op == IR_EQ || op == IR_NE)
        return try_branch(s, against_zero(s, op, ir_binary(s->arena, IR_SUB, a, b)), yes, no);
    if (op == IR_ULE || op == IR_SLE)
        return try_comparison(s, tree_operation(s, op == IR_ULE ? IR_ULT : IR_SLT, b, a), no, yes);
    return try_as_it_is(s, in_other_order(s, op, a, b), yes, no) ||
           try_one_sign(s, op, a, b, yes, no) || try_by_signs(s, op, a, b, yes, no);
}

void select_branch(Selector *s, const IrExpr *test, Block *yes, Block *no) {
    const IrExpr *a = test->operands[0], *b = test->operands[1];
    if (test->op == IR_CONST) {
        end_block(s, test->value ? yes : no, NULL);
    } else if (test->op == IR_NOT) {
        select_branch(s, a, no, yes);
    } else if (test->op == IR_AND || test->op == IR_OR) {
        Block *undecided = new_block(s);
        select_branch(s, a, test->op == IR_OR ? yes : undecided,
                      test->op == IR_OR ? undecided : no);
        start_block(s, undecided);
        select_branch(s, b, yes, no);
    } else if (!ir_is_comparison(test->op) || !try_comparison(s, test, yes, no)) {
        report_lack(s->compiler, s->span,
                    test->op == IR_EQ || test->op == IR_NE
                        ? "branches on whether a register is zero, itself or by way of a flag"
                        : "branches on which of two registers is less, or on the sign of one");
    }
}

void select_dispatch(Selector *s, JumpTable *table, const IrExpr *index) {
    int word = s->target->word_bits;
    int shift = bits_needed(cells_for(s->target, word)) - 1;
    const IrExpr *offset = ir_binary(s->arena, IR_SHL, index, tree_constant(s, (uint64_t)shift));
    const IrExpr *entry = tree_operation(s, IR_ADD, offset, tree_table(s, table));
    Match match = cheapest_use(s, &s->target->indirect_jumps,
                               tree_load(s, tree_for_access(s, entry), word, false));
    Step *step = select_match(s, &match, REG_NONE);
    step->kind = STEP_DISPATCH;
    step->table = table;
    step->block = s->block;
}
