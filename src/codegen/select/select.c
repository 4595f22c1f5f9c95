// Turns matches into steps.
#include "codegen/select/address.h"

const IrExpr *tree_register(Selector *s, Reg reg) {
    return ir_var(s->arena, CLONE(s->arena, IrVar, "r", s->target->word_bits, IR_LOCAL, reg));
}

const IrExpr *tree_constant(Selector *s, uint64_t value) {
    return ir_const(s->arena, s->target->word_bits, value);
}

const IrExpr *tree_operation(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b) {
    return CLONE(s->arena, IrExpr, op, ir_ops[op].is_test ? 1 : a->bits, .operands = {a, b});
}

// It folds, but keeps the operands of a comparison as wide as a word.
const IrExpr *tree_test(Selector *s, IrOp op, const IrExpr *a, const IrExpr *b) {
    const IrExpr *test = ir_binary(s->arena, op, a, b);
    return ir_ops[test->op].is_test && test->operands[0]->bits != a->bits
               ? tree_operation(s, op, a, b)
               : test;
}

const IrExpr *tree_opposite(Selector *s, const IrExpr *test) {
    const IrExpr *a = test->operands[0], *b = test->operands[1];
    if (test->op == IR_EQ || test->op == IR_NE)
        return tree_operation(s, ir_opposite(test->op), a, b);
    if (ir_is_comparison(test->op))
        return tree_operation(s, ir_opposite(test->op), b, a);
    switch (test->op) {
    case IR_NOT: return a;
    case IR_CONST: return ir_const(s->arena, 1, !test->value);
    default: return tree_operation(s, IR_NOT, test, NULL);
    }
}

const IrExpr *tree_load(Selector *s, const IrExpr *address, int bits, bool is_signed) {
    const IrExpr *load = ir_load(s->arena, &s->target->convention->memory->cells, bits, address);
    return ir_resize(s->arena, load, s->target->word_bits, is_signed);
}

const IrExpr *tree_sign_extension(Selector *s, const IrExpr *tree, int bits) {
    const IrExpr *low = CLONE(s->arena, IrExpr, IR_TRUNC, bits, .operands = {tree});
    return CLONE(s->arena, IrExpr, IR_SEXT, tree->bits, .operands = {low});
}

Step *add_step(Selector *s, Step step) {
    step.span = s->span;
    PUSH(s->arena, s->block->steps, step);
    return &LAST(s->block->steps);
}

Block *new_block(Selector *s) {
    // Labels refer to blocks, so these outlive the routine's arena.
    return CLONE(s->compiler->arena, Block, .is_rare = s->block && s->block->is_rare);
}

void start_block(Selector *s, Block *block) {
    block->index = (int)s->routine->blocks.count;
    PUSH(s->routine->arena, s->routine->blocks, block);
    s->block = block;
}

void add_successor(Selector *s, Block *successor) {
    s->block->span = s->span;
    PUSH(s->compiler->arena, s->block->successors, successor);
}

void end_block(Selector *s, Block *first, Block *second) {
    add_successor(s, first);
    if (second)
        add_successor(s, second);
}

static void select_copy(Selector *s, Reg to, Reg from) {
    if (to == from)
        return;
    if (!is_special(to) && !is_special(from)) {
        add_step(s, copy_step(to, from, s->span));
        return;
    }
    Match match = match_value(s, tree_register(s, from), to);
    if (match.rule) {
        select_match(s, &match, to);
    } else if (is_special(to) && is_special(from)) {
        select_into(s, select_once(s, tree_register(s, from)), to);
    } else {
        Reg special = is_special(to) ? to : from;
        report_lack(s->compiler, s->span,
                    arena_printf(s->compiler->arena,
                                 special == to ? "copies a register to the %s"
                                               : "copies the %s to a register",
                                 special == REG_SP ? "stack pointer" : "link register"));
    }
}

Reg select_register(Selector *s, const IrExpr *tree) {
    if (tree->op == IR_VAR && !is_special(tree->var->index))
        return tree->var->index;
    Reg reg = new_register(s), preferred = s->preferred;
    select_into(s, tree, reg);
    s->preferred = preferred;
    return reg;
}

const IrExpr *select_once(Selector *s, const IrExpr *tree) {
    return tree->op == IR_CONST ? tree : tree_register(s, select_register(s, tree));
}

// Computes the operands' trees, the largest first, so that few values wait at a time.
static void select_operands(Selector *s, const Match *match, Reg to, Reg regs[MAX_OPERANDS]) {
    const Rule *rule = match->rule;
    int costs[MAX_OPERANDS] = {-1};
    for (int i = 0; i < rule->operand_count; i++) {
        const Operand *operand = &rule->operands[i];
        regs[i] = match->trees[i] ? direct_register(operand, match->trees[i]) : REG_NONE;
        if (operand->is_written && (i != rule->result || regs[i] != to))
            regs[i] = REG_NONE;
        costs[i] = match->trees[i] && regs[i] == REG_NONE ? tree_cost(s, match->trees[i]) : -1;
    }
    for (;;) {
        int largest = 0;
        for (int i = 1; i < rule->operand_count; i++)
            largest = costs[i] > costs[largest] ? i : largest;
        if (costs[largest] < 0)
            return;
        regs[largest] = select_register(s, match->trees[largest]);
        costs[largest] = -1;
    }
}

// The register for an operand, given the one that holds its input, if it has any.
static Reg place_operand(Selector *s, const Rule *rule, int index, Reg input, Reg to) {
    const Operand *operand = &rule->operands[index];
    bool is_real = input != REG_NONE && !is_virtual(input) && operand->accepts & reg_set(input);
    if (input != REG_NONE && !operand->is_written && (is_real || operand->pin == REG_NONE))
        return input;
    if (input == REG_NONE && !operand->is_written)
        return first_of(operand->accepts);
    if (index == rule->result && to != REG_NONE) {
        bool is_direct = is_virtual(to) ? operand->pin == REG_NONE : operand->accepts & reg_set(to);
        if (is_direct && (input == REG_NONE || (is_real && input == to)))
            return to;
    } else if (input == REG_NONE && operand->accepts & reg_set(REG_ZERO)) {
        return REG_ZERO;
    }
    Reg own = operand->pin == REG_NONE ? new_register(s) : operand->pin;
    if (input != REG_NONE)
        select_copy(s, own, input);
    return own;
}

Step *select_match(Selector *s, const Match *match, Reg to) {
    const Rule *rule = match->rule;
    Reg inputs[MAX_OPERANDS];
    select_operands(s, match, to, inputs);
    Step step = {STEP_RULE, .rule = rule};
    Reg parked[MAX_OPERANDS] = {0}; // what pinned registers held
    for (int i = 0; i < rule->operand_count; i++) {
        Reg pin = rule->operands[i].pin;
        parked[i] =
            pin != REG_NONE && pin != to && s->occupied & reg_set(pin) ? new_register(s) : REG_NONE;
        if (parked[i] != REG_NONE)
            select_copy(s, parked[i], pin);
    }
    for (int i = 0; i < rule->operand_count; i++) {
        const Operand *operand = &rule->operands[i];
        step.operands[i] =
            operand->accepts ? place_operand(s, rule, i, inputs[i], to) : match->numbers[i];
        step.reads |= (inputs[i] != REG_NONE) << i;
        step.writes |= operand->is_written << i;
    }
    if (match->address)
        refer_to_address(s, match, &step);
    add_step(s, step);
    if (to != REG_NONE)
        select_copy(s, to, (Reg)step.operands[rule->result]);
    for (int i = 0; i < rule->operand_count; i++)
        if (parked[i] != REG_NONE)
            select_copy(s, rule->operands[i].pin, parked[i]);
    return &LAST(s->block->steps);
}

static void cover(Selector *s, const IrExpr *tree, Reg to) {
    const IrExpr *carried = is_virtual(to) ? expand_carry(s, tree) : NULL;
    tree = carried ? carried : tree;
    if (tree->op == IR_VAR) {
        select_copy(s, to, tree->var->index);
        return;
    }
    Match match = match_value(s, tree, to);
    if (match.rule)
        select_match(s, &match, to);
    else if (!is_virtual(to))
        select_copy(s, to, select_register(s, tree));
    else if (tree->op == IR_CONST)
        expand_constant(s, tree->value, to);
    else
        expand_value(s, tree, to);
}

// On a machine with next to nothing, expansions may lead back to each other.
void select_into(Selector *s, const IrExpr *tree, Reg to) {
    enum { DEEPEST = 400 };
    if (s->depth >= DEEPEST) {
        report_lack(s->compiler, s->span, "does the simplest arithmetic on registers and numbers");
        s->depth = 2 * DEEPEST; // so that nothing more is tried
        return;
    }
    s->depth++;
    cover(s, tree, to);
    s->depth--;
}

void select_store(Selector *s, const IrExpr *address, const IrExpr *value, int bits) {
    Match match = match_store(s, address, value, bits);
    if (match.rule)
        select_match(s, &match, REG_NONE);
    else
        report_lack(s->compiler, s->span, "stores a register at an address that another one holds");
}
