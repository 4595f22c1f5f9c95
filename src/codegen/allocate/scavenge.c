#include "codegen/allocate/frame.h"

static unsigned operands_with(const Step *step, Reg reg) {
    unsigned found = 0, registers = register_operands(step);
    EACH_OPERAND (i, registers)
        found |= (unsigned)(step->operands[i] == reg) << i;
    return found;
}

// Of a register that is last used by step `last`, where `needed[i]` is for before step i.
static bool place(const Steps *steps, size_t last, Reg reg, RegSet usable, RegSet *needed) {
    size_t first = 0;
    while (!operands_with(&steps->items[first], reg))
        first++;
    RegSet partners = 0;
    for (size_t i = first; i <= last; i++) {
        const Step *step = &steps->items[i];
        if (i > first || writes_early(step))
            usable &= ~needed[i];
        if (i < last || writes_early(step) || operands_with(step, reg) & step->writes)
            usable &= ~(needed[i + 1] | real_writes(step));
        if (step->kind == STEP_COPY && operands_with(step, reg))
            partners |= real_registers(step, register_operands(step));
    }
    Reg real = first_of(usable & partners ? usable & partners : usable);
    for (size_t i = first; i <= last && usable; i++) {
        unsigned operands = operands_with(&steps->items[i], reg);
        EACH_OPERAND (j, operands)
            steps->items[i].operands[j] = real;
        needed[i] |= i > first ? reg_set(real) : 0;
    }
    return usable;
}

bool scavenge(Arena *arena, Steps *steps, RegSet usable, RegSet needed_at_end) {
    RegSet *needed = needed_throughout(arena, steps, needed_at_end);
    for (size_t i = steps->count; i--;) {
        const Step *step = &steps->items[i];
        EACH_OPERAND (j, register_operands(step))
            if (is_virtual((Reg)step->operands[j]) &&
                !place(steps, i, (Reg)step->operands[j], usable, needed))
                return false;
    }
    return true;
}
