// What a name in an expression stands for.
#include "debug/names.h"

const DebugType raw_cell_type = {DEBUG_UNSIGNED, "cell", 1};

Value pointer_into(Evaluation *e, Space space, const DebugType *inner, uint64_t address) {
    return (Value){type_pointer_to(e, space, inner), space, .number = address};
}

void offer_to_suggestion(void *context, const char *name) {
    suggestion_offer(context, text_of(name));
}

static const DebugVariable *variable_among(DebugVariables variables, Text name) {
    EACH (variable, variables)
        if (text_is(name, (*variable)->name))
            return *variable;
    return NULL;
}

static Value function_value(Evaluation *e, const DebugRoutine *routine) {
    DebugType *type =
        CLONE(e->arena, DebugType, DEBUG_FUNCTION, "", .inner = routine->function->result);
    EACH (variable, routine->function->scope.variables)
        if ((*variable)->is_parameter)
            PUSH(e->arena, type->members, (DebugMember){"", (*variable)->type});
    return value_at(space_of_cells(e->d->machine->code), type, routine->start.offset);
}

static Value label_value(Evaluation *e, const ProgramSymbol *symbol) {
    const Memory *memory = e->d->machine->memories.items[symbol->memory];
    Space space = e->d->atlas.locator.knows_banks ? space_in_bank(memory, spot_of_label(symbol))
                                                  : space_of_cells(memory);
    return pointer_into(e, space, &raw_cell_type, symbol->value);
}

// In assembly, a constant often names a cell too.
static Value symbol_value(Evaluation *e, const ProgramSymbol *symbol) {
    Value value = symbol->memory == NO_MEMORY
                      ? value_of_integer(e, symbol->value, symbol->value >> 31 ? 64 : 32, true)
                      : label_value(e, symbol);
    value.is_label = true;
    value.address = symbol->size;
    return value;
}

static Value memory_value(Evaluation *e, const Memory *memory) {
    Space space = space_of_cells(memory);
    space.is_physical = true;
    return value_at(
        space,
        CLONE(e->arena, DebugType, DEBUG_ARRAY, "", memory->cells.count, .inner = &raw_cell_type),
        0);
}

static bool find_declared(Evaluation *e, Text name, Value *value) {
    const Atlas *atlas = &e->d->atlas;
    const DebugVariable *variable = variable_among(frame_variables(e->arena, e->frame), name);
    const Global *global = map_get(&atlas->globals, name);
    if (!variable && global && function_of(e->frame) && function_of(e->frame)->unit != global->unit)
        variable = variable_among(frame_globals(e->d, e->arena, e->frame), name);
    if (variable || global) {
        *value = variable ? value_of_variable(e, variable)
                          : value_in_unit(e, global->variable, global->unit);
        return true;
    }
    const Enumerator *enumerator = map_get(&atlas->enumerators, name);
    const DebugRoutine *routine = enumerator ? NULL : atlas_routine_named(atlas, name);
    if (enumerator) {
        *value = value_of_integer(e, (uint64_t)enumerator->value, int_bits(e), true);
        value->type = enumerator->type;
    } else if (routine) {
        *value = function_value(e, routine);
    }
    return enumerator || routine;
}

// SSL ignores case.
typedef struct {
    Text wanted;
    const char *found;
} Respeller;

static void respell(void *context, const char *name) {
    Respeller *r = context;
    r->found = !r->found && text_is_any_case(r->wanted, name) ? name : r->found;
}

Value value_named(Evaluation *e, Text name) {
    Value value;
    if (find_declared(e, name, &value))
        return value;
    Respeller other = {name};
    if (function_of(e->frame) && counts_cells(function_of(e->frame)->unit))
        offer_names(e, respell, &other);
    if (other.found && find_declared(e, text_of(other.found), &value))
        return value;
    const ProgramSymbol *symbol = program_find_symbol(e->d->atlas.program, name);
    if (symbol)
        return symbol_value(e, symbol);
    const Memory *memory = machine_find_memory(e->d->machine, name);
    if (memory)
        return memory_value(e, memory);
    // A variable `n` that is out of scope must not pass for the flag.
    if (find_register_value(e, name, &value))
        return e->d->atlas.functions.count
                   ? evaluation_fail(e, "there is no `%.*s` here; the register is `$%.*s`",
                                     TEXT_ARGS(name), TEXT_ARGS(name))
                   : value;
    Suggestion suggestion = {.wrong = name};
    offer_names(e, offer_to_suggestion, &suggestion);
    return evaluation_fail(e, "there is no `%.*s` here%s", TEXT_ARGS(name),
                           suggestion_hint(e->arena, &suggestion));
}

void offer_names(const Evaluation *e, NameTaker *take, void *context) {
    const Atlas *atlas = &e->d->atlas;
    DebugVariables locals = frame_variables(e->arena, e->frame);
    EACH (variable, locals)
        take(context, (*variable)->name);
    EACH (unit, atlas->debug.units)
        EACH (variable, (*unit)->variables)
            take(context, (*variable)->name);
    EACH (routine, atlas->debug.routines)
        if (routine->function)
            take(context, routine->function->name);
    for (size_t i = 0; i < atlas->enumerators.capacity; i++)
        if (atlas->enumerators.entries[i].value)
            take(context, atlas->enumerators.entries[i].key.start);
    EACH (symbol, atlas->program->symbols)
        take(context, symbol->name);
    EACH (memory, atlas->machine->memories)
        take(context, (*memory)->cells.name);
    offer_registers(atlas->machine, take, context);
}
