// What an interrupt function needs besides its registers: the way back, and the flags kept.
#include "codegen/call/abi.h"
#include "codegen/lacks.h"
#include "codegen/target/sorter.h"

static InputSet flags_tested_by(const Rules *rules) {
    InputSet inputs = 0;
    EACH (rule, *rules)
        inputs |= pattern_inputs((*rule)->condition);
    return inputs & ANY_STATUS;
}

// The status registers that get a value from memory, or from other status registers.
static InputSet flags_fetched_by(const Target *target, const Effects *effects) {
    InputSet fetched = 0;
    for (int i = 0; i < target->status_count; i++) {
        InputSet own = input_set(INPUT_STATUS + i);
        const IrExpr *value = effects->status.values[i];
        fetched |= value && (pattern_inputs(value) & ~own) >> INPUT_STATUS ? own : 0;
    }
    return fetched;
}

static Behaviour study(Target *target, const Form *form) {
    Behaviour behaviour =
        behaviour_of(target, (Rule){form, .result = -1, .destination_operand = -1});
    take_effects(target, &behaviour.rule, &behaviour.effects);
    return behaviour;
}

// How far a form moves the stack pointer, if that is the only register that it writes; or 0.
static int64_t stack_step(const Behaviour *b) {
    int stack = stack_operand(&b->rule);
    int64_t step;
    return b->has_effects && !b->effects.pc && stack >= 0 && count_written(&b->rule) == 1 &&
                   is_near_stack(b->effects.operands[stack], stack, &step)
               ? step
               : 0;
}

static void find_flag_keepers(Target *target, InputSet flags, Interrupts *found) {
    int64_t pushed = 0, popped = 0;
    EACH (form, target->machine->forms) {
        if ((*form)->fields.count || !(*form)->semantics)
            continue;
        Behaviour b = study(target, *form);
        int64_t step = stack_step(&b);
        if (step && b.effects.store_count == 1 &&
            !(flags & ~pattern_inputs(b.effects.stores[0].value))) {
            found->push_flags = *form;
            pushed = step;
        } else if (step && !(flags & ~flags_fetched_by(target, &b.effects))) {
            found->pop_flags = *form;
            popped = step;
        }
    }
    found->flag_cells = pushed == -popped ? (uint64_t)MAX(pushed, popped) : 0;
}

Interrupts plan_interrupts(Compiler *c, Span needed_at) {
    Target *target = c->target;
    const Form *way_back = target->convention->interrupt_return;
    Interrupts found = {0};
    if (!way_back) {
        report_lack(c, needed_at, LACKS_INTERRUPT_RETURN);
        return found;
    }
    InputSet flags = flags_tested_by(&target->branches) | flags_tested_by(&target->conditionals) |
                     flags_tested_by(&target->flag_readers);
    Behaviour end = study(target, way_back);
    flags &= ~flags_fetched_by(target, &end.effects);
    if (flags)
        find_flag_keepers(target, flags, &found);
    if (flags && !found.flag_cells)
        report_lack(c, needed_at,
                    "pushes the flags and one that pops them, or a return from an interrupt "
                    "that restores them");
    return found;
}
