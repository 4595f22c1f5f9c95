// Recognises jumps, branches, skips, and calls and returns by a link register.
#include "codegen/target/sorter.h"

static bool is_next(const IrExpr *e) {
    return e->op == IR_VAR && e->var->index == PARAMETER_NEXT;
}

// When `pc` is not just the next address. NULL if it could go to several places.
static const IrExpr *split_jump(Arena *arena, const IrExpr *pc, const IrExpr **destination) {
    if (pc->op == IR_SELECT) {
        const IrExpr *yes = split_jump(arena, pc->operands[1], destination);
        const IrExpr *no = split_jump(arena, pc->operands[2], destination);
        return yes && no ? ir_select(arena, pc->operands[0], yes, no) : NULL;
    }
    if (is_next(pc))
        return ir_const(arena, 1, 0);
    if (*destination && !ir_equal(*destination, pc))
        return NULL;
    *destination = pc;
    return ir_const(arena, 1, 1);
}

static uint64_t destination_from(const IrExpr *destination, int operand, uint64_t number,
                                 uint64_t address) {
    uint64_t inputs[INPUT_COUNT] = {address, address};
    inputs[INPUT_OPERANDS + operand] = number;
    return ir_evaluate(destination, inputs);
}

// Whether the destination is the operand itself, or moves with the instruction. Any other
// would be right only if the program lay where we expect.
static bool can_be_moved(const IrExpr *destination, int operand) {
    bool is_relative = pattern_inputs(destination) & POSITION;
    for (uint64_t number = 0; number <= 6; number += 2) {
        uint64_t first = destination_from(destination, operand, number, TRIAL_ADDRESS);
        if (!is_relative && first != number)
            return false;
        for (uint64_t shift = 4; is_relative && shift <= 16; shift += 4)
            if (destination_from(destination, operand, number, TRIAL_ADDRESS + shift) !=
                first + shift)
                return false;
    }
    return true;
}

// The operand that alone says where a direct jump goes, or -1.
static int direct_operand(const Rule *rule) {
    InputSet inputs = pattern_inputs(rule->destination) & ~POSITION;
    for (int i = 0; i < rule->operand_count; i++)
        if (inputs == input_set(INPUT_OPERANDS + i) && !rule->operands[i].accepts &&
            can_be_moved(rule->destination, i))
            return i;
    return -1;
}

static bool is_return_address(Target *target, const Form *form, const IrExpr *e) {
    uint64_t inputs[INPUT_COUNT] = {TRIAL_ADDRESS, TRIAL_ADDRESS + (uint64_t)form->length};
    if (!pattern_reads_only(e, POSITION))
        return false;
    uint64_t beyond = ir_evaluate(e, inputs) - inputs[PARAMETER_NEXT];
    target->repeats_call_slots |= form->has_delay_slot && !beyond;
    return !beyond || (form->has_delay_slot && beyond == (uint64_t)target->slot_length);
}

// Whether a jump can leave its return address in `link`.
static bool can_link_to(const Rule *rule, Reg link) {
    int64_t operands[MAX_OPERANDS];
    if (rule->result < 0)
        return link == REG_ZERO;
    for (int i = 0; i < rule->operand_count; i++)
        operands[i] = rule->operands[i].accepts ? REG_NONE : 0;
    operands[rule->result] = link;
    return rule->operands[rule->result].accepts & reg_set(link) && rule_allows(rule, operands);
}

bool take_indirect_destination(Target *target, Rule *rule) {
    const IrExpr *to = rule->destination;
    uint64_t within = (uint64_t)(target->machine->shortest_form - 1);
    if (to->op == IR_AND && to->operands[1]->op == IR_CONST &&
        (to->operands[1]->value | within) == bit_mask(to->bits))
        to = to->operands[0]; // it only aligns the address
    rule->destination = NULL;
    rule->value = pattern_widen(target, rule, to, MIN(to->bits, target->word_bits));
    return rule->value && pattern_reads_only(rule->value, ANY_OPERAND | input_set(INPUT_MEMORY));
}

static void sort_plain_jump(Sorter *s, Rule rule, const Effects *effects) {
    Target *target = s->target;
    for (int i = 0; i < rule.operand_count; i++)
        rule.result = effects->operands[i] ? i : rule.result;
    bool calls = can_link_to(&rule, REG_LINK) &&
                 is_return_address(target, rule.form, effects->operands[rule.result]);
    if (rule.destination_operand >= 0) {
        if (can_link_to(&rule, REG_ZERO))
            add_rule(target, &target->jumps, rule, 0);
        if (calls)
            add_rule(target, &s->linking_calls, rule, 0);
    } else if (take_indirect_destination(target, &rule)) {
        if (calls)
            add_rule(target, &s->linking_indirect_calls, rule, 0);
        bool jumps = rule.result < 0 || rule.operands[rule.result].accepts != reg_set(REG_LINK);
        rule.result = -1;
        if (jumps)
            add_rule(target, &target->indirect_jumps, rule, 0);
    }
}

void sort_jump(Sorter *s, Rule rule, const Effects *effects, StackMove move) {
    Target *target = s->target;
    const IrExpr *condition = split_jump(target->arena, effects->pc, &rule.destination);
    if (!condition || !rule.destination)
        return;
    rule.destination_operand = direct_operand(&rule);
    bool skips =
        rule.destination->op == IR_VAR && rule.destination->var->index == PARAMETER_AFTER_NEXT;
    if (pattern_inputs(condition)) {
        rule.condition = skips ? ir_unary(target->arena, IR_NOT, condition) : condition;
        rule.destination = skips ? NULL : rule.destination;
        if (effects->store_count || count_written(&rule))
            return;
        if (skips || rule.destination_operand >= 0)
            add_rule(target, &target->branches, rule, 0);
        else if (take_indirect_destination(target, &rule))
            add_rule(target, &s->indirect_branches, rule, 0);
    } else if (move.step && count_written(&rule) == 1) {
        sort_stack_jump(s, rule, effects, move);
    } else if (!effects->store_count && count_written(&rule) <= 1 && stack_operand(&rule) < 0) {
        sort_plain_jump(s, rule, effects);
    }
}

static void fix_operand(Operand *operand, Reg reg) {
    *operand =
        (Operand){.is_fixed = true, .code = operand->choice ? operand->choice->codes[reg] : 0};
}

// Such as a branch on the zero register being equal to itself.
static bool make_unconditional(Rule *branch) {
    for (int i = 0; i < branch->operand_count; i++) {
        Operand *operand = &branch->operands[i];
        if (operand->choice && operand->accepts & reg_set(REG_ZERO))
            fix_operand(operand, REG_ZERO);
        else if (i != branch->destination_operand && !operand->is_fixed)
            return false;
    }
    const IrExpr *condition = branch->condition;
    branch->condition = NULL;
    return branch->destination && pattern_reads_only(condition, ANY_OPERAND) &&
           ir_evaluate(condition, (uint64_t[INPUT_COUNT]){0});
}

// The operand that is all of an indirect jump's destination, and serves for nothing else; or -1.
static int register_operand(const Rule *rule) {
    int index = rule->value->op == IR_VAR ? rule->value->var->index - INPUT_OPERANDS : -1;
    bool is_tested = index >= 0 && rule->condition &&
                     pattern_inputs(rule->condition) & input_set(INPUT_OPERANDS + index);
    return index >= 0 && rule->operands[index].accepts && !is_tested ? index : -1;
}

// Makes the rule one that goes to the label in `reg`, if it can.
static bool go_by_register(Rule *rule, Reg reg) {
    int index = register_operand(rule);
    if (index < 0 || !(rule->operands[index].accepts & reg_set(reg)) || rule->status)
        return false;
    fix_operand(&rule->operands[index], reg);
    for (int i = 0; i < rule->operand_count; i++) {
        Operand *link = &rule->operands[i];
        if (link->is_written && !(link->accepts & reg_set(REG_ZERO)))
            return false;
        if (link->is_written)
            fix_operand(link, REG_ZERO);
    }
    rule->destination = rule->value;
    rule->value = NULL;
    rule->destination_operand = index;
    rule->is_by_register = true;
    return true;
}

static Rules going_by_register(Target *target, const Rules *indirect, Reg reg) {
    Rules rules = {0};
    EACH (item, *indirect) {
        Rule rule = **item;
        if (go_by_register(&rule, reg))
            add_rule(target, &rules, rule, 0);
    }
    return rules;
}

// Those that the convention gives no role in calls.
static RegSet idle_registers(const Target *target) {
    const Convention *convention = target->convention;
    const RegisterList *roles[] = {&convention->arguments, &convention->results,
                                   &convention->preserved};
    RegSet idle = target->general;
    for (size_t i = 0; i < COUNT(roles); i++)
        EACH (reg, *roles[i])
            idle &= ~reg_set(target->reg_of[(*reg)->var.index]);
    if (convention->frame_pointer)
        idle &= ~reg_set(target->reg_of[convention->frame_pointer->var.index]);
    return idle;
}

static void add_unconditional_branches(Target *target) {
    if (target->jumps.count)
        return;
    EACH (branch, target->branches) {
        Rule jump = **branch;
        if (make_unconditional(&jump))
            add_rule(target, &target->jumps, jump, 0);
    }
}

// Gives false if `reg` does not serve for all that cannot go to a label.
static bool try_label_register(Sorter *s, Reg reg) {
    Target *target = s->target;
    Rules jumps = target->jumps, branches = target->branches;
    if (!jumps.count)
        jumps = going_by_register(target, &target->indirect_jumps, reg);
    if (!branches.count)
        branches = going_by_register(target, &s->indirect_branches, reg);
    if (!branches.count)
        return false;
    bool had_jumps = target->jumps.count, had_branches = target->branches.count;
    if (had_branches && (had_jumps || !jumps.count))
        return false;
    jumps.count = had_jumps ? jumps.count : MIN(jumps.count, 1);
    target->jumps = jumps;
    target->branches = branches;
    target->label_register = reg;
    add_unconditional_branches(target);
    return true;
}

void settle_jumps(Sorter *s) {
    Target *target = s->target;
    add_unconditional_branches(target);
    RegSet idle = idle_registers(target);
    for (Reg reg = target->register_count; reg--;)
        if (idle & reg_set(reg) && try_label_register(s, reg))
            return;
}
