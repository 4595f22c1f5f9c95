// A branch round a few instructions goes, if they can take a condition themselves.
#include "codegen/refine/refine.h"
#include "codegen/select/compare.h"
#include "codegen/target/pattern.h"

// More would take longer to pass over than to branch round.
enum { MOST_STEPS = 2 };

// What the step computes, from real registers.
static const IrExpr *tree_of_step(Selector *s, const Step *step) {
    if (step->kind == STEP_COPY)
        return tree_register(s, (Reg)step->operands[1]);
    const Rule *rule = step->rule;
    const IrExpr *arguments[INPUT_COUNT] = {0};
    for (int i = 0; i < rule->operand_count; i++) {
        Reg reg = (Reg)step->operands[i];
        arguments[INPUT_OPERANDS + i] =
            !rule->operands[i].accepts
                ? ir_const(s->arena, rule->form->fields.items[i].type->value_bits,
                           number_seen(step, i))
            : reg == REG_ZERO ? s->compiler->zero
                              : tree_register(s, reg);
    }
    return ir_substitute(s->arena, rule->value, arguments);
}

static bool make_conditional(Selector *s, const Rules *rules, const Step *step, Step *twin) {
    if ((step->kind != STEP_COPY && step->kind != STEP_RULE) || !step_is_pure(step) ||
        step->reference)
        return false;
    Reg to = first_of(real_writes(step));
    Match match = match_among(s, rules, tree_of_step(s, step), to);
    const Rule *rule = match.rule;
    if (!rule || !(rule->operands[rule->result].accepts & reg_set(to)))
        return false;
    *twin =
        (Step){STEP_RULE, 1 << rule->result, 1 << rule->result, .span = step->span, .rule = rule};
    for (int i = 0; i < rule->operand_count; i++) {
        const Operand *operand = &rule->operands[i];
        Reg reg = match.trees[i] ? direct_register(operand, match.trees[i]) : to;
        if (operand->accepts &&
            (i == rule->result ? reg != to : reg == REG_NONE || operand->is_written))
            return false;
        twin->operands[i] = operand->accepts ? reg : match.numbers[i];
        twin->reads |= (match.trees[i] != NULL) << i;
    }
    return rule_allows(rule, twin->operands);
}

// Past the blocks that only jump; `*is_shared` is set if another way leads there or to one of
// those.
static Block *first_with_work(Block *block, const int *ways_in, bool *is_shared) {
    for (int i = 0; i < 4 && !block->steps.count && block->successors.count == 1; i++) {
        *is_shared |= ways_in[block->index] > 1;
        block = block->successors.items[0];
    }
    *is_shared |= ways_in[block->index] > 1;
    return block;
}

// `taken` is the branch that would go to successor number `side`.
static bool absorb(Selector *s, Block *block, int side, const Rule *taken, const int *ways_in) {
    bool is_shared = false;
    Block *arm = first_with_work(block->successors.items[side], ways_in, &is_shared);
    Block *after = block->successors.items[!side];
    if (!taken || is_shared || arm->steps.count > MOST_STEPS || arm->successors.count != 1 ||
        arm->is_rare || has_choice(arm) ||
        first_with_work(arm->successors.items[0], ways_in, &is_shared) !=
            first_with_work(after, ways_in, &is_shared))
        return false;
    Rules rules = rules_under(s, &s->target->conditionals, taken->condition);
    Step twins[MOST_STEPS];
    for (size_t i = 0; i < arm->steps.count; i++)
        if (!make_conditional(s, &rules, &arm->steps.items[i], &twins[i]) ||
            (i && twins[i - 1].rule->status))
            return false;
    block->steps.count--;
    for (size_t i = 0; i < arm->steps.count; i++)
        PUSH(s->arena, block->steps, twins[i]);
    arm->steps.count = 0;
    block->successors.items[0] = after;
    block->successors.count = 1;
    return true;
}

void predicate_short_arms(Compiler *c, Routine *routine) {
    if (!c->target->conditionals.count)
        return;
    Selector s = selector_for(c, routine);
    int *ways_in = count_ways_in(routine);
    EACH (item, routine->blocks) {
        Block *block = *item;
        const Step *branch = ends_with(block, STEP_BRANCH) ? &LAST(block->steps) : NULL;
        if (branch && is_flag_branch(branch->rule) && !branch->holds_status &&
            !absorb(&s, block, 0, branch->rule, ways_in))
            absorb(&s, block, 1, branch->opposite, ways_in);
    }
}
