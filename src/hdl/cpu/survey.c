// Finds what a machine's semantics need, and declares the core's signals to suit.
#include "hdl/cpu/builder.h"

enum {
    SMALLEST_FILE = 8,  // fewer registers are better off on their own
    WIDEST_SHARED = 32, // a wider operation would slow all the others down
};

typedef struct {
    Builder *builder;
    VEC(const IrArray *) subscripted;
    int lanes[MAX_MEMORIES];
    int host_bits;
} Survey;

static void visit_expr(const IrExpr *e, Map *seen, const Visitor *visitor) {
    if (!e || map_get_pointer(seen, e))
        return;
    map_put_pointer(visitor->arena, seen, e, e);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        visit_expr(e->operands[i], seen, visitor);
    visitor->expr(visitor->context, e);
}

void visit_body(const IrBody *body, const Visitor *visitor) {
    EACH (s, *body) {
        Map seen = {0};
        visit_expr(s->value, &seen, visitor);
        if (s->kind == IR_STORE)
            visit_expr(s->subscript, &seen, visitor);
        if (visitor->statement)
            visitor->statement(visitor->context, s);
        if (ir_has_bodies(s)) {
            visit_body(&s->body, visitor);
            visit_body(&s->otherwise, visitor);
        }
    }
}

static void note_access(Survey *survey, const IrArray *array, int bits) {
    if (array->kind == IR_MEMORY)
        survey->lanes[array->index] = MAX(survey->lanes[array->index], bits / array->bits);
    else if (array->kind == IR_REGISTERS)
        PUSH(survey->builder->arena, survey->subscripted, array);
}

static void widen_unit(CoreUnit *unit, int bits, int limit) {
    unit->bits = bits <= limit ? MAX(unit->bits, bits) : unit->bits;
}

static void note_expr(void *context, const IrExpr *e) {
    Survey *survey = context;
    Core *core = survey->builder->core;
    bool varies = e->operands[1] && e->operands[1]->op != IR_CONST;
    switch (e->op) {
    case IR_LOAD: note_access(survey, e->array, e->bits); break;
    case IR_ADD:
    case IR_SUB: widen_unit(&core->adder, varies ? e->bits : 0, WIDEST_SHARED); break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: widen_unit(&core->shifter, varies ? e->bits : 0, WIDEST_SHARED); break;
    case IR_MUL: widen_unit(&core->multiplier, e->bits, IR_MAX_BITS); break;
    case IR_UMULH:
    case IR_SMULH: widen_unit(&core->multiplier, MIN(2 * e->bits, IR_MAX_BITS), IR_MAX_BITS); break;
    case IR_UDIV:
    case IR_SDIV:
    case IR_UREM:
    case IR_SREM: widen_unit(&core->divider, e->bits, IR_MAX_BITS); break;
    default: break;
    }
}

static void note_statement(void *context, const IrStmt *s) {
    Survey *survey = context;
    if (s->kind == IR_STORE)
        note_access(survey, s->array, s->value->bits);
    if (s->kind == IR_HOST)
        survey->host_bits =
            MAX(survey->host_bits, MAX(s->value ? s->value->bits : 0, s->var ? s->var->bits : 0));
}

static void survey_function(Survey *survey, const IrFunction *function) {
    if (function)
        visit_body(&function->body,
                   &(Visitor){survey->builder->arena, survey, note_expr, note_statement});
}

static void survey_machine(Survey *survey, const Machine *machine) {
    EACH (form, machine->forms)
        survey_function(survey, (*form)->semantics);
    for (Event event = 0; event < EVENT_COUNT; event++)
        survey_function(survey, machine->events[event]);
    EACH (caught, machine->catches)
        survey_function(survey, caught->handler);
    survey_function(survey, machine->ring_alarms);
    survey_function(survey, machine->fetch);
}

static Signal *add_part(Builder *b, SignalKind kind, const char *whole, const char *part,
                        int bits) {
    return add_signal(b, kind, arena_printf(b->arena, "%s_%s", whole, part), bits);
}

static bool can_be_file(const Builder *b, const IrArray *array) {
    uint64_t unused = 0;
    for (uint64_t i = 0; i < array->count; i++) {
        const IrVar *var = array->variables[i];
        if (!var || var == &b->machine->pc->var || var->bits != array->bits ||
            var->index != array->variables[0]->index + (int)i ||
            core_file_of(b->core, var, &unused))
            return false;
    }
    return array->count >= SMALLEST_FILE;
}

static void declare_file(Builder *b, const IrArray *array) {
    RegisterFile *file = CLONE(b->arena, RegisterFile, unique_name(b, array->name), array);
    int index_bits = bits_needed(array->count - 1);
    for (int port = 0; port < READ_PORTS; port++) {
        const char *name = arena_printf(b->arena, "%s_%c", file->name, 'a' + port);
        file->ports[port].value = add_signal(b, SIGNAL_RESULT, name, array->bits);
        file->ports[port].read = add_part(b, SIGNAL_STROBE, name, "read", 1);
        file->ports[port].index = add_part(b, SIGNAL_CONTROL, name, "index", index_bits);
        file->ports[port].holds = add_signal(b, SIGNAL_NOTE, NULL, index_bits);
    }
    file->write = as_port(add_part(b, SIGNAL_STROBE, file->name, "write", 1),
                          "a register of this file is being written");
    file->index = as_port(add_part(b, SIGNAL_CONTROL, file->name, "index", index_bits), NULL);
    file->value = as_port(add_part(b, SIGNAL_CONTROL, file->name, "value", array->bits), NULL);
    PUSH(b->arena, b->core->files, file);
}

// The largest arrays come first, since a smaller one may be a run of their registers.
static void declare_files(Builder *b, const Survey *survey) {
    for (;;) {
        const IrArray *best = NULL;
        EACH (array, survey->subscripted)
            if ((!best || (*array)->count > best->count) && can_be_file(b, *array))
                best = *array;
        if (!best)
            return;
        declare_file(b, best);
    }
}

static void declare_registers(Builder *b) {
    const Machine *machine = b->machine;
    b->core->registers = NEW_ARRAY(b->arena, const Signal *, machine->registers.count);
    EACH (item, machine->registers) {
        const IrVar *var = &(*item)->var;
        uint64_t unused = 0;
        if (var->is_fixed || core_file_of(b->core, var, &unused) ||
            (*item == machine->clock && !b->spent))
            continue;
        Signal *signal = add_signal(b, SIGNAL_REGISTER, var->name, var->bits);
        signal->var.initial = var->initial;
        bool is_shown = !(*item)->is_hidden || *item == machine->clock;
        b->core->registers[var->index] = is_shown ? as_port(signal, NULL) : signal;
    }
}

static void declare_bus(Builder *b, const Memory *memory, int lanes, bool is_prefetched) {
    const IrArray *cells = &memory->cells;
    Bus *bus = CLONE(b->arena, Bus, unique_name(b, cells->name), memory, MAX(lanes, 1));
    bus->read_lanes = MAX(bus->lanes, is_prefetched ? b->machine->longest_form : 1);
    bus->is_read = is_prefetched;
    static const char *const ports[] = {"read", "write", "address", "count", "write_data"};
    for (size_t i = 0; i < COUNT(ports); i++)
        unique_name(b, arena_printf(b->arena, "%s_%s", bus->name, ports[i]));
    bus->read = add_part(b, SIGNAL_PULSE, bus->name, "load", 1);
    bus->write = add_part(b, SIGNAL_PULSE, bus->name, "store", 1);
    bus->address = add_part(b, SIGNAL_PAYLOAD, bus->name, "at", MAX(memory->address_bits, 1));
    bus->count =
        add_part(b, SIGNAL_PAYLOAD, bus->name, "cells", bits_needed((uint64_t)bus->read_lanes));
    bus->write_data = add_part(b, SIGNAL_PAYLOAD, bus->name, "stored", bus->lanes * cells->bits);
    bus->read_data = add_part(b, SIGNAL_INPUT, bus->name, "loaded", bus->lanes * cells->bits);
    PUSH(b->arena, b->core->buses, bus);
    if (is_prefetched)
        b->core->prefetcher.bus = bus;
}

static void declare_operands(Builder *b, CoreUnit *unit, const char *name, int b_bits) {
    unit->a = add_part(b, SIGNAL_CONTROL, name, "a", unit->bits);
    unit->b = add_part(b, SIGNAL_CONTROL, name, "b", b_bits);
}

static void declare_slow_unit(Builder *b, CoreUnit *unit, const char *name, const char *result) {
    declare_operands(b, unit, name, unit->bits);
    unit->start = add_part(b, SIGNAL_STROBE, name, "start", 1);
    unit->is_busy = add_part(b, SIGNAL_INPUT, name, "is_busy", 1);
    unit->result = add_signal(b, SIGNAL_INPUT, result, unit->bits);
}

static void declare_units(Builder *b) {
    Core *core = b->core;
    for (size_t i = 0; i < COUNT(b->factors); i++)
        b->factors[i] = add_signal(b, SIGNAL_NOTE, NULL, IR_MAX_BITS);
    if (core->adder.bits) {
        declare_operands(b, &core->adder, "adder", core->adder.bits);
        core->adder.mode = add_signal(b, SIGNAL_CONTROL, "adder_subtracts", 1);
        core->adder.result = add_signal(b, SIGNAL_INPUT, "sum", core->adder.bits + 1);
        set_delay(core->adder.result, SUM_DELAY);
    }
    if (core->shifter.bits) {
        int count_bits = bits_needed((uint64_t)core->shifter.bits - 1) + 1;
        declare_operands(b, &core->shifter, "shifter", count_bits);
        core->shifter.mode = add_signal(b, SIGNAL_CONTROL, "shifter_goes_left", 1);
        core->shifter.is_signed = add_signal(b, SIGNAL_CONTROL, "shifter_is_signed", 1);
        core->shifter.result = add_signal(b, SIGNAL_INPUT, "shifted", core->shifter.bits);
    }
    if (core->multiplier.bits)
        declare_slow_unit(b, &core->multiplier, "multiplier", "product");
    if (core->divider.bits) {
        declare_slow_unit(b, &core->divider, "divider", "quotient");
        core->divider.is_signed = add_signal(b, SIGNAL_CONTROL, "divider_is_signed", 1);
        core->divider.remainder = add_signal(b, SIGNAL_INPUT, "remainder", core->divider.bits);
        set_delay(core->divider.result, SUM_DELAY);
        set_delay(core->divider.remainder, SUM_DELAY);
    }
}

static void declare_host(Builder *b, int bits) {
    b->core->host = (HostPort){
        add_signal(b, SIGNAL_STROBE, "host_start", 1),
        add_port(b, SIGNAL_REGISTER, "host_request", 1, "stays high until `host_is_done`"),
        add_port(b, SIGNAL_REGISTER, "host_service", 4, NULL),
        add_port(b, SIGNAL_REGISTER, "host_value", bits, NULL),
        add_port(b, SIGNAL_INPUT, "host_is_done", 1, NULL),
        add_port(b, SIGNAL_INPUT, "host_answer", bits, NULL)};
}

static void declare_control(Builder *b) {
    Core *core = b->core;
    const Machine *machine = b->machine;
    int address_bits = machine->pc_bits;
    core->entry = add_port(b, SIGNAL_INPUT, "entry", address_bits, "where it starts after reset");
    core->image_start = add_port(b, SIGNAL_INPUT, "image_start", address_bits,
                                 "the program's first cell, and the one after its last");
    core->image_end = add_port(b, SIGNAL_INPUT, "image_end", MIN(address_bits + 1, 64), NULL);
    core->pause = add_port(b, SIGNAL_INPUT, "pause", 1, "holds it between two instructions");
    core->retired = add_port(b, SIGNAL_PULSE, "retired", 1, "a step is complete, or the reset is");
    core->here = add_port(b, SIGNAL_OPERAND, "here", address_bits, "the address of that step");
    core->stopped = add_port(b, SIGNAL_REGISTER, "stopped", 1, NULL);
    core->stop_code = add_port(b, SIGNAL_REGISTER, "stop_code", 8, "0 after a halt, or the fault");
    core->status = add_port(b, SIGNAL_REGISTER, "exit_status", 8, NULL);
    b->next = add_signal(b, SIGNAL_OPERAND, "next", address_bits);
    if (!machine->reads_clock && !machine->ring_alarms)
        return;
    uint64_t most = 0;
    EACH (form, machine->forms)
        most = MAX(most, (*form)->cycles);
    b->spent = add_signal(b, SIGNAL_REGISTER, "spent", bits_needed(most));
}

void declare_signals(Builder *b, bool prefetches) {
    Survey survey = {b, .host_bits = 16};
    survey_machine(&survey, b->machine);
    declare_control(b);
    declare_host(b, survey.host_bits);
    EACH (memory, b->machine->memories)
        declare_bus(b, *memory, survey.lanes[(*memory)->cells.index],
                    prefetches && *memory == b->machine->code);
    declare_files(b, &survey);
    declare_registers(b);
    declare_units(b);
}
