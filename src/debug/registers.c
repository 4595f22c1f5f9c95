// Registers and aliases, as values and as people see them.
#include "debug/names.h"
#include "isa/convention.h"

static const DebugType code_type = {DEBUG_FUNCTION, ""};

bool read_in_frame(Evaluation *e, const Register *reg, uint64_t *value) {
    const Frame *frame = e->frame;
    if (e->footprint && reg)
        PUSH(e->arena, e->footprint->registers,
             (RegisterReading){reg, sim_register(e->d->sim, reg)});
    if (!reg || !frame->registers || (frame->is_lost && frame->is_lost[reg->var.index]))
        return false;
    *value = frame->registers[reg->var.index];
    return true;
}

static Value register_value(Evaluation *e, const Register *reg) {
    const Machine *machine = e->d->machine;
    uint64_t number = 0;
    bool is_known = read_in_frame(e, reg, &number);
    Value value = reg == machine->pc
                      ? pointer_into(e, space_of_cells(machine->code), &code_type, number)
                  : machine->convention && reg == machine->convention->stack_pointer
                      ? pointer_into(e, space_for(e->d, NULL), &raw_cell_type, number)
                      : value_of_integer(e, number, reg->var.bits, false);
    value.space = reg == machine->pc ? value.space : space_for(e->d, NULL);
    value.bits = reg->var.bits;
    value.home = !is_known ? HOME_LOST : e->frame->is_lost ? HOME_NONE : HOME_REGISTER;
    value.register_name = reg->var.name;
    return value;
}

static Value alias_value(Evaluation *e, const Alias *alias) {
    const IrExpr *place = alias->value;
    if (place->op == IR_VAR)
        return register_value(e, e->d->machine->registers.items[place->var->index]);
    Value value = value_of_integer(e, sim_evaluate(e->d->sim, place), place->bits, false);
    if (place->op == IR_LOAD && place->array->kind == IR_MEMORY &&
        place->operands[0]->op == IR_CONST) {
        Space space = space_of_cells(e->d->machine->memories.items[place->array->index]);
        return value_at(space,
                        CLONE(e->arena, DebugType, DEBUG_UNSIGNED, value.type->name,
                              units_for(space, place->bits)),
                        place->operands[0]->value);
    }
    if (e->footprint)
        e->footprint->is_restless = true;
    value.space = space_for(e->d, NULL);
    value.home = HOME_REGISTER;
    value.register_name = alias->name;
    return value;
}

bool find_register_value(Evaluation *e, Text name, Value *value) {
    const Machine *machine = e->d->machine;
    const Register *reg = machine_find_register(machine, name);
    EACH (alias, machine->aliases)
        if (!reg && text_is_any_case(name, alias->name)) {
            *value = alias_value(e, alias);
            return true;
        }
    if (!reg && text_is_any_case(name, "pc"))
        reg = machine->pc;
    if (!reg && text_is_any_case(name, "sp") && machine->convention)
        reg = machine->convention->stack_pointer;
    if (reg)
        *value = register_value(e, reg);
    return reg;
}

static const char *title_of(Arena *arena, const Machine *machine, const Register *reg) {
    EACH (alias, machine->aliases)
        if (alias->value->op == IR_VAR && alias->value->var == &reg->var)
            return arena_printf(arena, "%s (%s)", reg->var.name, alias->name);
    return reg->var.name;
}

RegisterNames register_names(Arena *arena, const Machine *machine) {
    RegisterNames names = {0};
    EACH (reg, machine->registers)
        if (!(*reg)->is_hidden)
            PUSH(arena, names,
                 (RegisterName){(*reg)->var.name, title_of(arena, machine, *reg), (*reg)->is_flag});
    EACH (alias, machine->aliases)
        if (alias->value->op == IR_LOAD) // no register shows it
            PUSH(arena, names, (RegisterName){alias->name, alias->name});
    return names;
}

void offer_registers(const Machine *machine, NameTaker *take, void *context) {
    EACH (reg, machine->registers)
        if (!(*reg)->is_hidden)
            take(context, (*reg)->var.name);
    EACH (alias, machine->aliases)
        take(context, alias->name);
}

Value value_of_register(Evaluation *e, Text name) {
    Debugger *d = e->d;
    Value value;
    uint64_t number = d->results.count;
    if (!name.length || read_digits(name, 10, &number))
        return number - 1 < d->results.count
                   ? d->results.items[number - 1]
                   : evaluation_fail(e, "there is no result `$%.*s` yet", TEXT_ARGS(name));
    if (find_register_value(e, name, &value))
        return value;
    if (text_is(name, "cycles") || text_is(name, "instructions")) {
        if (e->footprint)
            e->footprint->is_restless = true;
        return value_of_integer(
            e, *name.start == 'c' ? sim_cycles(d->sim) : sim_instructions(d->sim), 64, false);
    }
    Suggestion suggestion = {.wrong = name};
    offer_registers(d->machine, offer_to_suggestion, &suggestion);
    return evaluation_fail(e, "`%s` has no register `%.*s`%s", d->machine->name, TEXT_ARGS(name),
                           suggestion_hint(e->arena, &suggestion));
}
