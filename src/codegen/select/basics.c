// The few steps that are added once selection is over: moves, idle ones, and loads of labels.
#include "codegen/allocate/frame.h"
#include "codegen/select/address.h"
#include "codegen/target/pattern.h"

// Copies are made after registers are chosen, so one form must do for them all.
static bool find_move(Compiler *c) {
    Routine routine = {.arena = c->arena, .register_end = FIRST_VIRTUAL};
    Selector s = selector_for(c, &routine);
    start_block(&s, new_block(&s));
    Reg from = new_register(&s), to = new_register(&s);
    Match match = match_value(&s, tree_register(&s, from), to);
    if (match.rule)
        c->move = *select_match(&s, &match, to);
    if (s.block->steps.count == 1 && c->move.writes == 1U << c->move.rule->result)
        return true;
    report_lack(c, program_span(c), "copies any register to any other");
    return false;
}

// Without an instruction for that, a register is copied to itself.
static bool can_idle(Compiler *c) {
    const Target *target = c->target;
    const Rule *move = c->move.rule;
    if (!target->slot_length || target->nop ||
        (!move->status && move->form->length == target->slot_length))
        return true;
    report_lack(c, program_span(c), "does nothing, to stand in a delay slot");
    return false;
}

// It comes between a comparison and its branch, so it must leave the flags alone.
static bool find_label_loader(Compiler *c) {
    Reg reg = c->target->label_register;
    if (reg == REG_NONE)
        return true;
    Routine routine = {.arena = c->arena, .register_end = FIRST_VIRTUAL};
    Selector s = selector_for(c, &routine);
    start_block(&s, new_block(&s));
    s.span = program_span(c);
    select_into(&s, tree_table(&s, NULL), reg);
    bool serves = scavenge(c->arena, &s.block->steps, reg_set(reg), reg_set(reg));
    drop_idle_steps(s.block);
    c->label_loader = s.block->steps;
    bool tests_flags = false;
    EACH (branch, c->target->branches)
        tests_flags |= (pattern_inputs((*branch)->condition) & ANY_STATUS) != 0;
    EACH (step, c->label_loader)
        serves &= step->kind == STEP_RULE && real_writes(step) == reg_set(reg) &&
                  !(tests_flags && step->rule->status);
    if (!serves)
        report_lack(c, s.span,
                    "jumps and one that branches to a label; or else loads an address into a "
                    "register with no other register or flag changed");
    return serves;
}

bool find_basic_steps(Compiler *c) {
    return find_move(c) && can_idle(c) && find_label_loader(c);
}
