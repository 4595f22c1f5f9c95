// Matches the patterns of rules against trees.
#include "codegen/select/address.h"
#include "codegen/target/pattern.h"

typedef struct {
    Selector *selector;
    const Rule *rule;
    const IrExpr *root; // that is to be computed, and so cannot be an operand; or NULL
    Reg to;
} Matcher;

static bool is_leaf(const IrExpr *tree) {
    return tree->op == IR_CONST || tree->op == IR_VAR || address_in(tree);
}

static int move_cost(const Selector *s) {
    const Rule *move = s->compiler->move.rule;
    return move ? move->cost : 1;
}

static int constant_cost(Selector *s, const IrExpr *constant) {
    ConstantCost *costs = s->compiler->constant_costs;
    ConstantCost *known = &costs[constant->value % (COUNT(s->compiler->constant_costs) - 3)];
    if (!known->cost || known->value != constant->value) {
        Match match = match_value(s, tree_constant(s, constant->value), FIRST_VIRTUAL);
        *known = (ConstantCost){constant->value, match.rule ? match.cost + 1 : 3 * move_cost(s)};
    }
    return known->cost - 1;
}

static int count_operations(const IrExpr *tree) {
    if (is_leaf(tree))
        return address_in(tree) != NULL;
    int count = 1;
    for (int i = 0; i < ir_ops[tree->op].operand_count; i++)
        count += count_operations(tree->operands[i]);
    return count;
}

int tree_cost(Selector *s, const IrExpr *tree) {
    if (tree->op == IR_CONST)
        return constant_cost(s, tree);
    if (tree->op == IR_VAR)
        return is_special(tree->var->index) ? move_cost(s) : 0;
    return (count_operations(tree) + 1) * move_cost(s);
}

int cover_cost(Selector *s, const IrExpr *tree) {
    if (tree->op == IR_VAR || tree->op == IR_CONST)
        return tree_cost(s, tree);
    Match match = match_value(s, tree, FIRST_VIRTUAL);
    return match.rule ? match_cover_cost(s, &match) : UNCOVERED;
}

int match_cover_cost(Selector *s, const Match *match) {
    int cost = match->rule->cost;
    for (int i = 0; i < match->rule->operand_count; i++)
        if (match->trees[i] &&
            direct_register(&match->rule->operands[i], match->trees[i]) == REG_NONE)
            cost += cover_cost(s, match->trees[i]);
    return MIN(cost, UNCOVERED);
}

bool match_is_single(const Match *match) {
    for (int i = 0; match->rule && i < match->rule->operand_count; i++)
        if (match->trees[i] && match->trees[i]->op != IR_VAR &&
            direct_register(&match->rule->operands[i], match->trees[i]) == REG_NONE)
            return false;
    return match->rule;
}

Reg direct_register(const Operand *operand, const IrExpr *tree) {
    Reg reg = ir_is_const(tree, 0) ? REG_ZERO : tree->op == IR_VAR ? tree->var->index : REG_NONE;
    return reg != REG_NONE && !is_virtual(reg) && operand->accepts & reg_set(reg) ? reg : REG_NONE;
}

// Whether the tree can be worked out in place, starting from the register's value.
static bool leads_from(const IrExpr *tree, Reg reg) {
    if (is_leaf(tree) || tree->op == IR_LOAD)
        return tree->op == IR_VAR && tree->var->index == reg;
    return leads_from(tree->operands[0], reg) ||
           (ir_ops[tree->op].commutes && leads_from(tree->operands[1], reg));
}

// What it takes to get `tree` into an operand, or -1 if that cannot be.
static int operand_cost(const Matcher *m, int index, const IrExpr *tree) {
    Selector *s = m->selector;
    const Operand *operand = &m->rule->operands[index];
    Reg direct = direct_register(operand, tree);
    bool is_general = operand->accepts & s->target->general;
    if (m->root && is_leaf(m->root)) { // a move cannot be made of moves
        bool is_ordinary = tree->op == IR_VAR && !is_special(tree->var->index) && is_general;
        if (operand->is_written || (direct == REG_NONE && !is_ordinary))
            return -1;
        if (direct != REG_NONE || operand->pin == REG_NONE)
            return 0;
        return is_special(m->to) ? move_cost(s) : -1;
    }
    if (direct != REG_NONE &&
        (!operand->is_written || (index == m->rule->result && direct == m->to)))
        return tree == m->root ? -1 : 0;
    if (tree == m->root || !is_general)
        return -1;
    bool is_kept =
        tree->op == IR_VAR && !is_special(tree->var->index) && tree->var->index != s->preferred;
    bool needs_copy = operand->pin != REG_NONE || (operand->is_written && is_kept);
    int cost = tree_cost(s, tree) + (needs_copy ? move_cost(s) : 0);
    // Better still than a fresh register is the one that the result replaces.
    if (operand->is_written)
        cost += s->preferred == REG_NONE ? tree->op != IR_VAR : !leads_from(tree, s->preferred);
    return cost;
}

static bool bind_register(const Matcher *m, int index, const IrExpr *tree, Match *match) {
    if (match->bound >> index & 1)
        return match->trees[index] && ir_equal(match->trees[index], tree);
    if (tree == m->selector->compiler->anything) {
        match->bound |= 1U << index;
        return true;
    }
    int cost = operand_cost(m, index, tree);
    match->bound |= 1U << index;
    match->trees[index] = tree;
    match->cost += cost;
    return cost >= 0;
}

static bool bind_number(const Matcher *m, int index, uint64_t value, Match *match) {
    int64_t number;
    if (!field_operand_for(&m->rule->form->fields.items[index], value, &number) ||
        (match->bound >> index & 1 &&
         (match->numbers[index] != number || (match->address && match->address_operand == index))))
        return false;
    match->bound |= 1U << index;
    match->numbers[index] = number;
    return true;
}

// The operand that is a pattern's only input, or -1.
static int only_operand(const IrExpr *pattern) {
    InputSet inputs = pattern_inputs(pattern);
    int operand = is_power_of_two(inputs) ? __builtin_ctzll(inputs) - INPUT_OPERANDS : -1;
    return operand >= 0 && operand < MAX_OPERANDS ? operand : -1;
}

static bool match_constant(const Matcher *m, const IrExpr *pattern, int operand,
                           const IrExpr *constant, Match *match) {
    uint64_t inputs[INPUT_COUNT], *value = &inputs[INPUT_OPERANDS + operand];
    if (constant->value > bit_mask(pattern->bits) ||
        !pattern_solve(pattern, constant->value, INPUT_OPERANDS + operand, inputs))
        return false;
    if (!m->rule->operands[operand].accepts)
        return bind_number(m, operand, *value, match);
    bool is_as_given =
        *value == constant->value && constant->bits == m->selector->target->word_bits;
    return bind_register(m, operand, is_as_given ? constant : tree_constant(m->selector, *value),
                         match);
}

static bool match_address(const Matcher *m, const IrExpr *pattern, int operand,
                          const Address *address, Match *match) {
    if (match->address || match->bound >> operand & 1 ||
        !address_fits(address, m->rule->form, pattern, operand, &match->is_address_signed))
        return false;
    match->bound |= 1U << operand;
    match->address = address;
    match->address_operand = operand;
    return true;
}

static bool match_pattern(const Matcher *m, const IrExpr *pattern, const IrExpr *tree,
                          Match *match);

// Tries the pattern's operands on these, and keeps the outcome in `best` if it is better.
static void try_operands(const Matcher *m, const IrExpr *pattern, const IrExpr *const trees[3],
                         const Match *before, Match *best) {
    Match trial = *before;
    for (int i = 0; i < ir_ops[pattern->op].operand_count; i++)
        if (!match_pattern(m, pattern->operands[i], trees[i], &trial))
            return;
    if (!best->rule || trial.cost < best->cost)
        *best = trial;
}

static void try_either_way(const Matcher *m, const IrExpr *pattern, const IrExpr *a,
                           const IrExpr *b, const Match *before, Match *best) {
    try_operands(m, pattern, (const IrExpr *[3]){a, b}, before, best);
    if (ir_ops[pattern->op].commutes)
        try_operands(m, pattern, (const IrExpr *[3]){b, a}, before, best);
}

// An operation can also hand on one operand unchanged: x + 0, x | x.
static void try_identities(const Matcher *m, const IrExpr *pattern, const IrExpr *tree,
                           const Match *before, Match *best) {
    IrOp op = pattern->op;
    if (tree == m->root && !is_leaf(tree))
        return;
    if (has_zero_identity(op))
        try_either_way(m, pattern, tree, m->selector->compiler->zero, before, best);
    if (op == IR_AND && tree == m->root && ir_is_const(tree, 0) &&
        pattern->operands[0]->op == IR_VAR) { // whatever that register holds
        Match trial = *before;
        trial.cost++;
        if (match_pattern(m, pattern->operands[1], tree, &trial))
            *best = cheaper(*best, trial);
    }
    if ((op == IR_AND || op == IR_OR) && tree->op == IR_VAR)
        try_operands(m, pattern, (const IrExpr *[3]){tree, tree}, before, best);
}

// A count that reaches the width may give any value, so a mask that keeps all others does no harm.
static void try_unmasked_count(const Matcher *m, const IrExpr *pattern, const IrExpr *tree,
                               const Match *before, Match *best) {
    const IrExpr *count = pattern->operands[1];
    uint64_t needed = bit_mask(bits_needed((uint64_t)tree->bits - 1));
    if (count->op != IR_AND || count->operands[1]->op != IR_CONST ||
        needed & ~count->operands[1]->value)
        return;
    IrExpr unmasked = *pattern;
    unmasked.operands[1] = count->operands[0];
    try_operands(m, &unmasked, tree->operands, before, best);
}

static bool match_operation(const Matcher *m, const IrExpr *pattern, const IrExpr *tree,
                            Match *match) {
    const IrExpr *a = tree->operands[0], *b = tree->operands[1];
    Match best;
    best.rule = NULL;
    if (pattern->op == tree->op && ir_ops[tree->op].commutes)
        try_either_way(m, pattern, a, b, match, &best);
    else if (pattern->op == tree->op && !address_in(tree))
        try_operands(m, pattern, tree->operands, match, &best);
    else if (pattern->op == IR_SUB && tree->op == IR_ADD && b->op == IR_CONST)
        try_either_way(m, pattern, a, tree_constant(m->selector, -b->value), match, &best);
    if (pattern->op == tree->op && ir_is_shift(tree->op))
        try_unmasked_count(m, pattern, tree, match, &best);
    if (tree->bits == m->selector->target->word_bits)
        try_identities(m, pattern, tree, match, &best);
    if (best.rule)
        *match = best;
    return best.rule;
}

static bool match_pattern(const Matcher *m, const IrExpr *pattern, const IrExpr *tree,
                          Match *match) {
    if (pattern->op == IR_CONST)
        return ir_is_const(tree, pattern->value);
    if (pattern == m->rule->condition) {
        match->test = tree;
        return true;
    }
    const Address *address = address_in(tree);
    int operand =
        tree->op == IR_CONST || address || pattern->op == IR_VAR ? only_operand(pattern) : -1;
    if (operand >= 0 && address && !m->rule->operands[operand].accepts)
        return match_address(m, pattern, operand, address, match);
    if (operand >= 0 && tree->op == IR_CONST)
        return match_constant(m, pattern, operand, tree, match);
    if (pattern->bits != tree->bits)
        return false;
    if (pattern->op != IR_VAR)
        return match_operation(m, pattern, tree, match);
    return operand >= 0 && m->rule->operands[operand].accepts &&
           bind_register(m, operand, tree, match);
}

// A number that the job does not depend on may be any that the field takes.
static bool fill_number(const Field *field, int64_t *number) {
    Wide value = 0;
    bool is_found = false;
    for (uint64_t stored = 0; stored < 4 && !is_found; stored++)
        is_found = field_recover(field, stored << field->zero_bits, (Position){0}, &value);
    *number = (int64_t)value;
    return is_found && !field->type->anchor;
}

bool match_is_allowed(const Match *match, const Rule *rule) {
    if (!form_has_exceptions(rule->form))
        return true;
    int64_t operands[MAX_OPERANDS];
    for (int i = 0; i < rule->operand_count; i++) {
        const Operand *operand = &rule->operands[i];
        Reg direct = match->trees[i] ? direct_register(operand, match->trees[i]) : REG_NONE;
        bool is_dropped = operand->is_written && i != rule->result && !match->trees[i];
        if (is_dropped && operand->accepts & reg_set(REG_ZERO))
            direct = REG_ZERO;
        operands[i] = operand->accepts ? direct : match->numbers[i];
    }
    return rule_allows(rule, operands);
}

// An address or a destination is taken to be a good one.
static bool passes_guard(const Match *match) {
    const Rule *rule = match->rule;
    if (!rule->guard || match->address || rule->destination)
        return true;
    uint64_t inputs[INPUT_COUNT];
    for (int i = 0; i < (int)rule->form->fields.count; i++)
        inputs[INPUT_OPERANDS + i] =
            (uint64_t)match->numbers[i] & bit_mask(rule->form->fields.items[i].type->value_bits);
    return ir_evaluate(rule->guard, inputs);
}

static Match conclude(const Matcher *m, Match match) {
    const Rule *rule = m->rule;
    for (int i = 0; i < MAX_DEMANDS && rule->demands[i].pattern; i++)
        if (!match_pattern(m, rule->demands[i].pattern,
                           tree_constant(m->selector, rule->demands[i].value), &match))
            return (Match){0};
    for (int i = 0; i < rule->operand_count; i++) {
        const Operand *operand = &rule->operands[i];
        bool is_open =
            !(match.bound >> i & 1) && i != rule->destination_operand && !operand->is_fixed;
        if (is_open && !operand->accepts &&
            !fill_number(&rule->form->fields.items[i], &match.numbers[i]))
            return (Match){0};
        // What else it writes must be ours to lose.
        if (operand->is_written && i != rule->result &&
            !(operand->accepts & (m->selector->target->general | reg_set(REG_ZERO))))
            return (Match){0};
    }
    return passes_guard(&match) && match_is_allowed(&match, rule) ? match : (Match){0};
}

// What it takes to get the result to where it should be, or -1 if that cannot be.
static int result_cost(const Matcher *m) {
    const Operand *result = &m->rule->operands[m->rule->result];
    bool is_general = result->accepts & m->selector->target->general;
    bool is_direct = is_virtual(m->to) ? is_general && result->pin == REG_NONE
                                       : result->accepts & reg_set(m->to);
    if (is_direct)
        return 0;
    return is_general && (m->root->op != IR_VAR || !is_special(m->to)) ? move_cost(m->selector)
                                                                       : -1;
}

Match match_among(Selector *s, const Rules *rules, const IrExpr *tree, Reg to) {
    Match best = {0};
    EACH (rule, *rules) {
        if (best.rule && (*rule)->cost >= best.cost)
            break;
        Matcher m = {s, *rule, tree, to};
        int delivery = result_cost(&m);
        Match match = {*rule, (*rule)->cost + delivery};
        if (delivery >= 0 && match_pattern(&m, (*rule)->value, tree, &match))
            best = cheaper(best, conclude(&m, match));
    }
    return best;
}

Match match_value(Selector *s, const IrExpr *tree, Reg to) {
    return match_among(s, &s->target->values_for[is_leaf(tree) ? IR_VAR : tree->op], tree, to);
}

Match match_access(Selector *s, const Rule *rule, const IrExpr *address, const IrExpr *value) {
    Matcher m = {s, rule, NULL, REG_NONE};
    Match match = {rule, rule->cost};
    bool fits = match_pattern(&m, rule->address, address, &match) &&
                (!value || match_pattern(&m, rule->value, value, &match));
    return fits ? conclude(&m, match) : (Match){0};
}

Match match_store(Selector *s, const IrExpr *address, const IrExpr *value, int bits) {
    Match best = {0};
    EACH (rule, s->target->stores)
        if ((*rule)->bits == bits && (!best.rule || (*rule)->cost < best.cost))
            best = cheaper(best, match_access(s, *rule, address, value));
    return best;
}

Match match_use(Selector *s, const Rule *rule, const IrExpr *value) {
    Matcher m = {s, rule, NULL, REG_NONE};
    Match match = {rule, rule->cost};
    return !rule->value || match_pattern(&m, rule->value, value, &match) ? conclude(&m, match)
                                                                         : (Match){0};
}

Match cheapest_use(Selector *s, const Rules *rules, const IrExpr *value) {
    Match best = {0};
    EACH (rule, *rules)
        best = cheaper(best, match_use(s, *rule, value));
    return best;
}

Match match_operands(Selector *s, const Rule *rule, const int operands[2],
                     const IrExpr *const trees[2]) {
    Matcher m = {s, rule, NULL, REG_NONE};
    Match match = {rule, rule->cost};
    for (int i = 0; i < 2 && operands[i] >= 0; i++) {
        bool is_bound;
        if (rule->operands[operands[i]].accepts) {
            is_bound = bind_register(&m, operands[i], trees[i], &match);
        } else {
            uint64_t value;
            is_bound = trees[i]->op == IR_CONST &&
                       field_stands_for(&rule->form->fields.items[operands[i]], trees[i]->value,
                                        trees[i]->bits, &value) &&
                       bind_number(&m, operands[i], value, &match);
        }
        if (!is_bound)
            return (Match){0};
    }
    return conclude(&m, match);
}

bool has_operation(Selector *s, IrOp op) {
    const IrExpr *a = tree_register(s, FIRST_VIRTUAL), *b = tree_register(s, FIRST_VIRTUAL + 1);
    return match_value(s, tree_operation(s, op, a, ir_ops[op].operand_count > 1 ? b : NULL),
                       FIRST_VIRTUAL)
        .rule;
}
