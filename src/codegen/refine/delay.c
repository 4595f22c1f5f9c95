// A delay slot takes the instruction from before its jump, if the jump does not depend on that.
#include "codegen/refine/refine.h"
#include "codegen/target/pattern.h"

static bool are_all_delayed(const Rules *rules) {
    EACH (rule, *rules)
        if (!(*rule)->form->has_delay_slot)
            return false;
    return true;
}

// Whichever form it comes to take.
static bool has_slot(const Target *target, const Step *step) {
    if (step->kind == STEP_CALL && target->repeats_call_slots)
        return false;
    if (step->rule)
        return step->rule->form->has_delay_slot && !step->rule->status &&
               (step->kind != STEP_BRANCH || !step->opposite ||
                step->opposite->form->has_delay_slot);
    return step->kind == STEP_CALL ? are_all_delayed(&target->calls)
                                   : (step->kind == STEP_JUMP || step->kind == STEP_TAIL_CALL) &&
                                         are_all_delayed(&target->jumps);
}

static bool can_follow(const Compiler *c, const Step *step, const Step *jump) {
    const Rule *rule = rule_of(c, step);
    if (!rule || step->filler || rule->form->jumps ||
        rule->form->length != c->target->slot_length || !(rule->written || rule->address) ||
        (rule->status && jump->kind == STEP_BRANCH))
        return false;
    // Without a link register, calls and returns use the stack.
    bool uses_stack =
        !c->target->convention->link && jump->kind != STEP_JUMP && jump->kind != STEP_BRANCH;
    RegSet changed = real_registers(jump, jump->writes) | (uses_stack ? reg_set(REG_SP) : 0) |
                     (jump->kind == STEP_CALL ? reg_set(REG_LINK) : 0);
    bool loads = jump->rule && jump->rule->value && pattern_reads_memory(jump->rule->value);
    RegSet clashes = (real_writes(step) & (real_registers(jump, jump->reads) | changed)) |
                     (real_reads(step) & changed);
    return !(clashes & ~reg_set(REG_ZERO)) && !(rule->address && (loads || uses_stack));
}

void fill_delay_slots(Compiler *c, Routine *routine) {
    if (!c->target->slot_length)
        return;
    Step *code = routine->code.items;
    size_t kept = 0;
    EACH (step, routine->code) {
        if (kept && has_slot(c->target, step) && can_follow(c, &code[kept - 1], step))
            step->filler = arena_copy(c->arena, &code[--kept], sizeof(Step));
        code[kept++] = *step;
    }
    routine->code.count = kept;
}
