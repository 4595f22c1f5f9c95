// Finds what names stand for, and where variables are.
#include "debug/core.h"
#include "debug/virtuals.h"
#include "isa/convention.h"

enum { MAX_PIECED_BYTES = 1 << 16 };

static const DebugType cell_type = {DEBUG_UNSIGNED, "cell", 1};
static const DebugType code_type = {DEBUG_FUNCTION, ""};

static const Memory *data_memory(const Machine *machine) {
    if (machine->convention)
        return machine->convention->memory;
    EACH (rule, machine->sections)
        if (rule->memory != machine->code)
            return rule->memory;
    return machine->code;
}

Space space_for(const Debugger *d, const DebugUnit *unit) {
    const Memory *memory = data_memory(d->machine);
    return !unit || counts_cells(unit) ? space_of_cells(memory)
                                       : (Space){memory, 8, d->atlas.byte_shift, ORDER_LITTLE};
}

// ---- Scopes

static bool covers(const DebugScope *scope, uint64_t offset) {
    EACH (range, scope->ranges)
        if (offset >= range->start && offset < range->end)
            return true;
    return false;
}

static void add_variables(Arena *arena, const DebugScope *scope, uint64_t offset,
                          DebugVariables *all) {
    EACH (inner, scope->scopes)
        if (covers(*inner, offset))
            add_variables(arena, *inner, offset, all);
    for (int parameters = 0; parameters <= 1; parameters++)
        EACH (variable, scope->variables)
            if ((*variable)->is_parameter == parameters && *(*variable)->name)
                PUSH(arena, *all, *variable);
}

DebugVariables frame_variables(Arena *arena, const Frame *frame) {
    DebugVariables all = {0};
    if (function_of(frame))
        add_variables(arena, &function_of(frame)->scope, frame->site - frame->routine->start.offset,
                      &all);
    return all;
}

DebugVariables frame_globals(const Debugger *d, Arena *arena, const Frame *frame) {
    DebugVariables all = {0};
    EACH (unit, d->atlas.debug.units)
        if (!function_of(frame) || function_of(frame)->unit == *unit)
            EACH (variable, (*unit)->variables)
                if (*(*variable)->name)
                    PUSH(arena, all, *variable);
    return all;
}

// ---- Places

static bool read_register(Evaluation *e, const Register *reg, uint64_t *value) {
    const Frame *frame = e->frame;
    if (e->footprint)
        e->footprint->has_registers = true;
    if (!reg || !frame->registers || (frame->is_lost && frame->is_lost[reg->var.index]))
        return false;
    *value = frame->registers[reg->var.index];
    return true;
}

// False if something that it needs is lost.
static bool work_out(Evaluation *e, const DebugTerm *term, uint64_t *value) {
    int bits = MAX(e->d->atlas.debug.address_bits, 1);
    uint64_t a = 0, b = 0;
    if ((term->operands[0] && !work_out(e, term->operands[0], &a)) ||
        (term->operands[1] && !work_out(e, term->operands[1], &b)))
        return false;
    switch (term->kind) {
    case DEBUG_NUMBER: *value = (uint64_t)term->number; return true;
    case DEBUG_FRAME: *value = e->frame->address; return e->frame->has_address;
    case DEBUG_REGISTER:
        return read_register(e, numbered_register(e->d->machine, term->number), value);
    case DEBUG_CONTENTS: {
        DebugType type = {DEBUG_UNSIGNED, "", (uint64_t)term->number};
        Space space = space_for(e->d, function_of(e->frame) ? function_of(e->frame)->unit : NULL);
        *value = value_load(e, value_at(space, &type, a << space.shift));
        return true;
    }
    default:
        *value = ir_apply(term->op, ir_ops[term->op].is_test ? 1 : bits, bits, a & bit_mask(bits),
                          b & bit_mask(bits));
        return true;
    }
}

static bool read_piece(Evaluation *e, Space space, const DebugPiece *piece, uint8_t *bytes,
                       uint64_t size) {
    uint64_t number = 0;
    if (!piece->term || !work_out(e, piece->term, &number))
        return false;
    for (uint64_t i = 0; i < size; i++)
        bytes[i] =
            (uint8_t)(piece->is_address ? value_load(e, value_at(space, &cell_type, number + i))
                      : i < 8           ? number >> 8 * i
                                        : 0);
    return true;
}

static Value from_pieces(Evaluation *e, Value value, const DebugPlace *place) {
    uint64_t size = MIN(type_size(value.type), MAX_PIECED_BYTES), done = 0;
    uint8_t *bytes = arena_alloc(e->arena, size);
    EACH (piece, place->pieces) {
        uint64_t count = piece->size ? MIN(piece->size, size - done) : size - done;
        if (!read_piece(e, value.space, piece, bytes + done, count))
            return value;
        done += count;
    }
    if (done < size)
        return value;
    value = (Value){value.type, value.space, .number = size, .bytes = bytes};
    const DebugTerm *first = place->pieces.items->term;
    if (place->pieces.count == 1 && first->kind == DEBUG_REGISTER && !e->frame->is_lost &&
        !is_aggregate(value_kind(value))) {
        value.home = HOME_REGISTER;
        value.register_name = numbered_register(e->d->machine, first->number)->var.name;
    }
    return value;
}

static Value from_places(Evaluation *e, Value lost, const DebugVariable *variable) {
    EACH (place, variable->places) {
        const DebugPiece *first = place->pieces.items;
        uint64_t address;
        if (e->frame->site < place->range.start || e->frame->site >= place->range.end || !first)
            continue;
        if (place->pieces.count > 1 || !first->is_address)
            return from_pieces(e, lost, place);
        if (first->term && work_out(e, first->term, &address))
            return value_at(lost.space, lost.type, address << lost.space.shift);
    }
    return lost;
}

static Value value_in_unit(Evaluation *e, const DebugVariable *variable, const DebugUnit *unit) {
    Space space = space_for(e->d, unit);
    Value lost = {variable->type, space, HOME_LOST};
    bool is_in_frame = variable->residence == DEBUG_IN_FRAME;
    if (e->footprint && variable->residence != DEBUG_IN_DATA)
        e->footprint->has_locals = true;
    if (variable->residence == DEBUG_IN_PLACES)
        return from_places(e, lost, variable);
    if (!variable->residence || (is_in_frame && !e->frame->has_address))
        return lost;
    uint64_t cell = is_in_frame ? e->frame->address + (uint64_t)variable->frame_offset
                                : variable->address.offset;
    uint64_t address = (cell & bit_mask(space.memory->address_bits)) << space.shift;
    if (variable->is_indirect)
        address = value_load(e, value_at(space, type_pointer_to(e, space, NULL), address));
    return value_at(space, variable->type, address);
}

Value value_of_variable(Evaluation *e, const DebugVariable *variable) {
    const Global *global = map_get(&e->d->atlas.globals, text_of(variable->name));
    const DebugFunction *function = function_of(e->frame);
    return value_in_unit(e, variable, function ? function->unit : global ? global->unit : NULL);
}

// ---- Registers

static Value pointer_into(Evaluation *e, const Memory *memory, const DebugType *inner,
                          uint64_t address) {
    Space space = space_of_cells(memory);
    return (Value){type_pointer_to(e, space, inner), space, .number = address};
}

static Value register_value(Evaluation *e, const Register *reg) {
    const Machine *machine = e->d->machine;
    uint64_t number = 0;
    bool is_known = read_register(e, reg, &number);
    Value value = reg == machine->pc ? pointer_into(e, machine->code, &code_type, number)
                  : machine->convention && reg == machine->convention->stack_pointer
                      ? pointer_into(e, data_memory(machine), &cell_type, number)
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
        e->footprint->has_registers = true;
    value.space = space_for(e->d, NULL);
    value.home = HOME_REGISTER;
    value.register_name = alias->name;
    return value;
}

static bool find_register(Evaluation *e, Text name, Value *value) {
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

static void suggest(void *context, const char *name) {
    suggestion_offer(context, text_of(name));
}

Value value_of_register(Evaluation *e, Text name) {
    Debugger *d = e->d;
    Value value;
    uint64_t number = d->results.count;
    if (!name.length || read_digits(name, 10, &number))
        return number - 1 < d->results.count
                   ? d->results.items[number - 1]
                   : evaluation_fail(e, "there is no result `$%.*s` yet", TEXT_ARGS(name));
    if (find_register(e, name, &value))
        return value;
    if (text_is(name, "cycles") || text_is(name, "instructions")) {
        read_register(e, d->machine->clock, &number);
        return value_of_integer(
            e, *name.start == 'c' ? sim_cycles(d->sim) : sim_instructions(d->sim), 64, false);
    }
    Suggestion suggestion = {.wrong = name};
    offer_registers(d->machine, suggest, &suggestion);
    return evaluation_fail(e, "`%s` has no register `%.*s`%s", d->machine->name, TEXT_ARGS(name),
                           suggestion_hint(e->arena, &suggestion));
}

static bool read_result(const Debugger *d, int bits, uint64_t *number) {
    const Convention *convention = d->machine->convention;
    const RegisterList *results =
        convention->results.count ? &convention->results : &convention->registers;
    int done = 0;
    for (size_t i = 0; i < results->count && done < bits; done += results->items[i++]->var.bits)
        *number |= sim_register(d->sim, results->items[i]) << done;
    return done >= bits && (convention->results.count || done == results->items[0]->var.bits);
}

Value value_returned(Evaluation *e, const DebugRoutine *routine) {
    const Convention *convention = e->d->machine->convention;
    const DebugFunction *function = routine ? routine->function : NULL;
    if (!function || !function->result || !convention)
        return (Value){0};
    Value value = {function->result, space_for(e->d, function->unit)};
    bool is_known = has_virtual_registers(convention)
                        ? read_virtual_result(e->d, function, &value.number)
                        : read_result(e->d, value_bits(value), &value.number);
    value.number &= bit_mask(value_bits(value));
    return is_known && !is_aggregate(value_kind(value)) ? value : (Value){0};
}

// ---- Names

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

// In assembly, a constant often names a cell too.
static Value symbol_value(Evaluation *e, const ProgramSymbol *symbol) {
    Value value = symbol->memory == NO_MEMORY
                      ? value_of_integer(e, symbol->value, symbol->value >> 31 ? 64 : 32, true)
                      : pointer_into(e, e->d->machine->memories.items[symbol->memory], &cell_type,
                                     symbol->value);
    value.is_label = true;
    value.address = symbol->size;
    return value;
}

static Value memory_value(Evaluation *e, const Memory *memory) {
    Space space = space_of_cells(memory);
    space.is_physical = true;
    return value_at(
        space,
        CLONE(e->arena, DebugType, DEBUG_ARRAY, "", memory->cells.count, .inner = &cell_type), 0);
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

static bool has_compiled_functions(const Atlas *atlas) {
    EACH (routine, atlas->debug.routines)
        if (routine->function)
            return true;
    return false;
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
    if (find_register(e, name, &value))
        return has_compiled_functions(&e->d->atlas)
                   ? evaluation_fail(e, "there is no `%.*s` here; the register is `$%.*s`",
                                     TEXT_ARGS(name), TEXT_ARGS(name))
                   : value;
    Suggestion suggestion = {.wrong = name};
    offer_names(e, suggest, &suggestion);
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

// Types that an expression made up go with its arena, so they are copied as far as they may be
// such.
static const DebugType *lasting_type(Arena *arena, const DebugType *type, int depth) {
    if (!type || !depth || type->kind >= DEBUG_ENUM || type->kind == DEBUG_TYPEDEF)
        return depth ? type : NULL;
    DebugType *copy = arena_copy(arena, type, sizeof *type);
    copy->name = text_copy(arena, text_of(type->name));
    copy->inner = lasting_type(arena, type->inner, depth - 1);
    UNSHARE(arena, copy->members);
    return copy;
}

Value value_lasting(Arena *arena, Value value) {
    value.type = lasting_type(arena, value.type, MAX_DEBUG_SCOPE_DEPTH);
    if (value.bytes)
        value.bytes = arena_copy(arena, value.bytes, value.number);
    return value;
}

size_t debugger_keep_result(Evaluation *e, Value value) {
    Debugger *d = e->d;
    PUSH(d->arena, d->results, value_lasting(d->arena, value_fixed(e, value)));
    return d->results.count;
}
