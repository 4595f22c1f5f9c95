#include "codegen/select/compare.h"

// One way to put a comparison.
typedef struct {
    Relation relation;
    const IrExpr *trees[2];
    bool is_negated;
    bool wants_predicate;
} Question;

static Question swapped(Question q) {
    static const Relation mirrors[RELATION_COUNT] = {EQUAL, ABOVE, BELOW, GREATER, LESS};
    return (Question){
        mirrors[q.relation], {q.trees[1], q.trees[0]}, q.is_negated, q.wants_predicate};
}

// With a constant, `x > k` is the opposite of `x < k + 1`. False if that would wrap.
static bool shift_bound(Selector *s, Question q, Question *shifted) {
    const IrExpr *bound = q.trees[1];
    if (bound->op != IR_CONST || q.relation == EQUAL)
        return false;
    bool is_upward = q.relation == ABOVE || q.relation == GREATER;
    uint64_t lowest = q.relation >= LESS ? (uint64_t)1 << (bound->bits - 1) : 0;
    *shifted =
        (Question){swapped(q).relation,
                   {q.trees[0], tree_constant(s, bound->value + (is_upward ? 1 : UINT64_MAX))},
                   !q.is_negated,
                   q.wants_predicate};
    return (is_upward ? shifted->trees[1]->value : bound->value) != lowest;
}

static Knowledge knowledge_of(const IrExpr *tree) {
    if (tree->op != IR_CONST)
        return ANY_NUMBER;
    return !tree->value ? ZERO : sign_extend(tree->value, tree->bits) < 0 ? NEGATIVE : NOT_NEGATIVE;
}

static void consider(Selector *s, const Probes *probes, Question q, Comparison *best) {
    Knowledge knowledge = knowledge_of(q.trees[1]);
    EACH (item, *probes) {
        Probe *probe = *item;
        if (probe->operands[1] < 0 && knowledge != ZERO)
            continue;
        const Plan *plan = &(Plan){0};
        const IrExpr *predicate = NULL;
        if (q.wants_predicate)
            predicate = predicate_for(s->compiler, probe, q.relation, knowledge, q.is_negated);
        else
            plan = plan_for(s->compiler, probe, q.relation, knowledge);
        if (!plan->count && !predicate)
            continue;
        const Rule *rule = probe->rule->condition ? plan->branches[0].rule : probe->rule;
        Match match = match_operands(s, rule, probe->operands, q.trees);
        if (match.rule &&
            (!best->match.rule || match.cost + plan->cost < best->match.cost + best->plan.cost))
            *best = (Comparison){match, *plan, q.is_negated, predicate};
    }
}

static Comparison best_among(Selector *s, const Probes *probes, Question q) {
    Comparison best = {0};
    Question shifted;
    if (q.trees[0]->op == IR_CONST)
        q = swapped(q);
    consider(s, probes, q, &best);
    consider(s, probes, swapped(q), &best);
    if (shift_bound(s, q, &shifted)) {
        consider(s, probes, shifted, &best);
        consider(s, probes, swapped(shifted), &best);
    }
    return best;
}

static Question question_of(const IrExpr *test) {
    Question q = {EQUAL,
                  {test->operands[0], test->operands[1]},
                  test->op == IR_NE || test->op == IR_ULE || test->op == IR_SLE};
    if (test->op == IR_ULT || test->op == IR_ULE)
        q.relation = q.is_negated ? ABOVE : BELOW;
    else if (test->op == IR_SLT || test->op == IR_SLE)
        q.relation = q.is_negated ? GREATER : LESS;
    return q;
}

Comparison find_comparison(Selector *s, const IrExpr *test) {
    Comparison best = {0};
    for (ProbeKind kind = 0; kind < PROBE_KIND_COUNT && !best.match.rule; kind++)
        best = best_among(s, probes_of(s->compiler, kind), question_of(test));
    return best;
}

Comparison find_predicate(Selector *s, const IrExpr *test) {
    Question q = question_of(test);
    q.wants_predicate = true;
    return best_among(s, probes_of(s->compiler, PROBES_HARMLESS), q);
}
