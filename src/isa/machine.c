#include "isa/machine.h"

const Memory *machine_find_memory(const Machine *machine, Text name) {
    EACH (memory, machine->memories)
        if (text_is_any_case(name, (*memory)->cells.name))
            return *memory;
    return NULL;
}

const Register *machine_find_register(const Machine *machine, Text name) {
    const Register *found = NULL;
    EACH (reg, machine->registers)
        if (text_is(name, (*reg)->var.name) || (!found && text_is_any_case(name, (*reg)->var.name)))
            found = *reg;
    EACH (alias, machine->aliases)
        if (!found && alias->value->op == IR_VAR && text_is_any_case(name, alias->name))
            found = machine->registers.items[alias->value->var->index];
    return found;
}
