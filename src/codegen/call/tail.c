// A call at the end of a function becomes a jump.
#include "codegen/call/call.h"

static bool may_end_in_a_jump(const Selector *s) {
    const SsaFunction *function = s->routine->function;
    return s->compiler->module->goal != SSA_AS_WRITTEN && !function->slots.count &&
           s->routine->frame.base == REG_SP && !function->signature.is_variadic &&
           !function->calls_setjmp && !function->is_interrupt && !s->routine->is_entry &&
           s->target->jumps.count;
}

// Whether one of the copies after a call has taken the tree from that register.
static bool is_result_in(const Step *call, const Step *end, const IrExpr *tree, Reg reg) {
    for (const Step *copy = call + 1; copy < end && tree->op == IR_VAR; copy++)
        if (copy->operands[0] == tree->var->index)
            return copy->operands[1] == reg;
    return false;
}

// The address goes in a register that leaving the frame does not touch.
static void jump_by_rule(Selector *s, Step call) {
    Reg reg = s->compiler->abi->stub_register;
    s->occupied = call.call->arguments;
    select_into(s, tree_register(s, (Reg)call.operands[first_of(call.reads)]), reg);
    Match jump = cheapest_use(s, &s->target->indirect_jumps, tree_register(s, reg));
    Step *step = select_match(s, &jump, REG_NONE);
    step->kind = STEP_TAIL_CALL;
    step->call = call.call;
    s->occupied = 0;
}

static bool can_jump_by_rule(Selector *s, const Step *call) {
    Reg reg = s->compiler->abi->stub_register;
    if (reg == REG_NONE || !is_power_of_two(call->reads) ||
        !is_virtual((Reg)call->operands[first_of(call->reads)]))
        return false;
    Match jump = cheapest_use(s, &s->target->indirect_jumps, tree_register(s, reg));
    bool is_plain = jump.rule && jump.cost <= jump.rule->cost;
    for (int i = 0; is_plain && i < jump.rule->operand_count; i++) {
        const Operand *operand = &jump.rule->operands[i];
        is_plain = !operand->is_written || operand->accepts & reg_set(REG_ZERO);
    }
    return is_plain;
}

bool try_tail_call(Selector *s, const Place *places, const IrExpr *const results[]) {
    Steps *steps = &s->block->steps;
    size_t count = steps->count;
    while (count && steps->items[count - 1].kind == STEP_COPY)
        count--;
    Step *step = count ? &steps->items[count - 1] : NULL;
    if (!step || step->kind != STEP_CALL || step->call->uses_stack || !may_end_in_a_jump(s) ||
        (step->rule && !can_jump_by_rule(s, step)))
        return false;
    for (size_t i = 0; i < s->routine->function->signature.results.count; i++)
        if (!is_result_in(step, steps->items + steps->count, results[i], places[i].reg))
            return false;
    steps->count = count - (step->rule != NULL);
    if (step->rule)
        jump_by_rule(s, *step);
    else
        step->kind = STEP_TAIL_CALL;
    return true;
}
