// A core as a module: a register for each state, and for each signal a choice among its transfers.
#include "hdl/cpu/system.h"

typedef struct {
    const IrExpr *value;
    VEC(const IrExpr *) whens, states; // exactly when it is set; enough to tell it from the others
} Driver;

typedef struct {
    VEC(Driver *) list;
    Map by_value;
} Drivers;

typedef struct {
    Arena *arena;
    const Core *core;
    const CoreOptions *options;
    HdlModule *m;
    Map nets, drivers; // by the core's expressions, and by its signals
    const IrExpr *ready;
    const IrExpr **states;
} Wiring;

static const IrExpr *both(const Wiring *w, const IrExpr *x, const IrExpr *y) {
    return ir_binary(w->arena, IR_AND, x, y);
}

static const IrExpr *either(const Wiring *w, const IrExpr *x, const IrExpr *y) {
    return ir_binary(w->arena, IR_OR, x, y);
}

static const IrExpr *negation(const Wiring *w, const IrExpr *x) {
    return ir_unary(w->arena, IR_NOT, x);
}

static const IrExpr *zero(const Wiring *w, int bits) {
    return ir_const(w->arena, bits, 0);
}

static const IrExpr *shifted(const Wiring *w, IrOp op, const IrExpr *x, int count) {
    return ir_binary(w->arena, op, x, ir_const(w->arena, 8, (uint64_t)count));
}

// A row reads better than a tree, and synthesis balances it. Only a long one is halved.
static const IrExpr *any_of(const Wiring *w, const IrExpr *const *terms, size_t count) {
    enum { LONGEST_ROW = 16 };
    if (count <= 1)
        return count ? terms[0] : zero(w, 1);
    size_t first = count > LONGEST_ROW ? count / 2 : count - 1;
    return either(w, any_of(w, terms, first), any_of(w, terms + first, count - first));
}

static const IrExpr *named_any_of(const Wiring *w, const Signal *signal, const char *what,
                                  const IrExpr *const *terms, size_t count) {
    const IrExpr *any = any_of(w, terms, count);
    return count > 2 ? hdl_wire(w->m, text_join(w->arena, signal->var.name, what), 1, any) : any;
}

static const IrExpr *net_of(Wiring *w, const IrExpr *e) {
    const IrExpr *net = map_get_pointer(&w->nets, e);
    if (net)
        return net;
    const IrExpr *operands[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = net_of(w, e->operands[i]);
    net = ir_rebuild(w->arena, e, operands);
    const char *label = map_get_pointer(&w->core->labels, e);
    net = label ? hdl_wire(w->m, label, net->bits, net) : net;
    map_put_pointer(w->arena, &w->nets, e, net);
    return net;
}

static const IrExpr *net(Wiring *w, const Signal *signal) {
    return net_of(w, signal->value);
}

static void update(const Wiring *w, const IrExpr *reg, const IrExpr *when, const IrExpr *value) {
    hdl_update(reg, when ? both(w, w->ready, when) : w->ready, value, (Span){0});
}

static const IrExpr *declare(Wiring *w, const Signal *signal) {
    const IrVar *var = &signal->var;
    if (signal->direction == PORT_IN)
        return hdl_input(w->m, var->name, var->bits);
    const IrExpr *e = is_wire(signal) || signal->kind == SIGNAL_INPUT
                          ? hdl_wire(w->m, var->name, var->bits, zero(w, var->bits))
                      : signal->kind == SIGNAL_REGISTER || signal->kind == SIGNAL_PULSE
                          ? hdl_reset_register(w->m, var->name, var->bits, var->initial)
                          : hdl_register(w->m, var->name, var->bits);
    hdl_signal_of(e)->is_output = signal->direction == PORT_OUT;
    hdl_signal_of(e)->is_opaque = signal->direction == PORT_OUT && signal->kind == SIGNAL_REGISTER;
    return e;
}

// ---- The state machine

static void add_driver(Wiring *w, const Transfer *transfer, const IrExpr *when,
                       const IrExpr *state) {
    Drivers *drivers = map_get_pointer(&w->drivers, transfer->signal);
    if (!drivers)
        map_put_pointer(w->arena, &w->drivers, transfer->signal, drivers = NEW(w->arena, Drivers));
    const IrExpr *value = net_of(w, transfer->value);
    Driver *driver = map_get_pointer(&drivers->by_value, value);
    if (!driver) {
        driver = CLONE(w->arena, Driver, value);
        map_put_pointer(w->arena, &drivers->by_value, value, driver);
        PUSH(w->arena, drivers->list, driver);
    }
    PUSH(w->arena, driver->whens, when);
    PUSH(w->arena, driver->states, state);
}

// The signals to which a state's exits give different values.
static Map find_contested(const Wiring *w, const CoreState *state) {
    Map first_values = {0}, contested = {0};
    for (size_t i = 0; state->exits.count > 1 && i < state->exits.count; i++) {
        EACH (transfer, state->exits.items[i].transfers) {
            const IrExpr *first = map_get_pointer(&first_values, transfer->signal);
            if (first != transfer->value)
                map_put_pointer(w->arena, first ? &contested : &first_values, transfer->signal,
                                transfer->value);
        }
    }
    return contested;
}

static const IrExpr *exit_wire(Wiring *w, const CoreState *state, const Exit *exit) {
    const char *name = arena_printf(w->arena, "%s_to_%s", state->name + strlen("in_"),
                                    exit->target->name + strlen("in_"));
    const IrExpr *wire =
        hdl_wire(w->m, name, 1, both(w, w->states[state->index], net_of(w, exit->guard)));
    hdl_signal_of(wire)->is_control = true;
    return wire;
}

static void wire_states(Wiring *w) {
    const Core *core = w->core;
    w->states = NEW_ARRAY(w->arena, const IrExpr *, core->states.count);
    VEC(const IrExpr *) *ways_in = arena_alloc(w->arena, core->states.count * sizeof *ways_in);
    for (size_t i = 0; i < core->states.count; i++) {
        w->states[i] = hdl_reset_register(w->m, core->states.items[i]->name, 1, i == 0);
        hdl_signal_of(w->states[i])->is_control = true;
    }
    EACH (item, core->states) {
        const CoreState *state = *item;
        const IrExpr *is_in = w->states[state->index];
        EACH (transfer, state->transfers)
            add_driver(w, transfer, is_in, is_in);
        Map contested = find_contested(w, state);
        EACH (exit, state->exits) {
            const IrExpr *when = state->exits.count > 1 ? exit_wire(w, state, exit) : is_in;
            PUSH(w->arena, ways_in[exit->target->index], when);
            EACH (transfer, exit->transfers)
                add_driver(w, transfer, when,
                           map_get_pointer(&contested, transfer->signal) ? when : is_in);
        }
    }
    for (size_t i = 0; i < core->states.count; i++)
        hdl_update(w->states[i], w->ready, any_of(w, ways_in[i].items, ways_in[i].count),
                   core->states.items[i]->span);
}

// No two drivers are on at once, so none needs priority.
static const IrExpr *driven_value(Wiring *w, const Signal *signal, const Drivers *drivers,
                                  bool is_exact) {
    if (drivers->list.count == 1 && !is_exact)
        return drivers->list.items[0]->value;
    VEC(const IrExpr *) terms = {0};
    EACH (item, drivers->list) {
        const Driver *driver = *item;
        const IrExpr *when =
            named_any_of(w, signal, "_case", is_exact ? driver->whens.items : driver->states.items,
                         driver->whens.count);
        if (!ir_is_const(driver->value, 0))
            PUSH(w->arena, terms,
                 signal->var.bits == 1
                     ? both(w, when, driver->value)
                     : ir_select(w->arena, when, driver->value, zero(w, signal->var.bits)));
    }
    return terms.count ? any_of(w, terms.items, terms.count) : zero(w, signal->var.bits);
}

static void wire_signal(Wiring *w, const Signal *signal) {
    const Drivers *drivers = map_get_pointer(&w->drivers, signal);
    if (!drivers)
        return;
    bool is_exact = signal->kind == SIGNAL_STROBE || signal->kind == SIGNAL_PULSE;
    const IrExpr *value = driven_value(w, signal, drivers, is_exact);
    VEC(const IrExpr *) whens = {0};
    EACH (driver, drivers->list)
        EACH (when, (*driver)->whens)
            PUSH(w->arena, whens, *when);
    if (is_wire(signal))
        hdl_drive(net(w, signal), value);
    else
        update(w, net(w, signal),
               is_exact || signal->kind == SIGNAL_PAYLOAD
                   ? NULL
                   : named_any_of(w, signal, "_is_set", whens.items, whens.count),
               value);
}

// ---- The units

static void wire_file(Wiring *w, const RegisterFile *file) {
    const IrArray *array = hdl_memory(w->m, file->name, file->array->bits, file->array->count);
    hdl_memory_of(array)->is_read_apart = hdl_memory_of(array)->is_opaque = true;
    hdl_store(array, both(w, w->ready, net(w, file->write)), net(w, file->index),
              net(w, file->value), file->array->span);
    for (int i = 0; i < READ_PORTS; i++)
        update(w, net(w, file->ports[i].value), net(w, file->ports[i].read),
               ir_load(w->arena, array, array->bits, net(w, file->ports[i].index)));
}

static void wire_adder(Wiring *w, const CoreUnit *adder) {
    int bits = adder->bits + 1;
    // The bit below the operands brings the carry in, as 1 + `subtracts`. With that signal on both
    // sides, nextpnr may try for ever to route it.
    const IrExpr *subtracts = net(w, adder->mode);
    const IrExpr *a = ir_resize(w->arena, net(w, adder->a), bits + 1, false);
    const IrExpr *b = ir_resize(w->arena, net(w, adder->b), bits + 1, false);
    b = ir_binary(w->arena, IR_XOR, shifted(w, IR_SHL, b, 1),
                  ir_resize(w->arena, subtracts, bits + 1, true));
    a = either(w, shifted(w, IR_SHL, a, 1), ir_const(w->arena, bits + 1, 1));
    hdl_drive(net(w, adder->result),
              ir_slice(w->arena, ir_binary(w->arena, IR_ADD, a, b), 1, bits));
}

// To shift left by n is to shift the value, with zeros below it, right by the rest of its width.
static void wire_shifter(Wiring *w, const CoreUnit *unit) {
    Arena *arena = w->arena;
    int count_bits = unit->b->var.bits - 1, span = 1 << count_bits;
    const IrExpr *goes_left = net(w, unit->mode), *count = net(w, unit->b);
    const IrExpr *a = net(w, unit->a);
    const IrExpr *fill =
        ir_resize(arena, both(w, net(w, unit->is_signed), ir_slice(arena, a, unit->bits - 1, 1)),
                  2 * span, true);
    const IrExpr *wide = ir_resize(arena, a, 2 * span, false);
    const IrExpr *funnel = ir_select(arena, goes_left, shifted(w, IR_SHL, wide, span - 1),
                                     either(w, wide, shifted(w, IR_SHL, fill, unit->bits)));
    const IrExpr *steps =
        ir_binary(arena, IR_XOR, count, ir_resize(arena, goes_left, count->bits, true));
    for (int bit = count_bits; bit--;)
        funnel = ir_select(arena, ir_slice(arena, steps, bit, 1),
                           shifted(w, IR_LSHR, funnel, 1 << bit), funnel);
    const IrExpr *result = hdl_register(w->m, "shifter_result", unit->bits);
    update(w, result, NULL,
           ir_resize(arena, ir_select(arena, ir_slice(arena, count, count_bits, 1), fill, funnel),
                     unit->bits, false));
    hdl_drive(net(w, unit->result), result);
}

// The serial one takes a clock for each bit of its second operand, up to the highest one.
static void wire_multiplier(Wiring *w, const CoreUnit *unit) {
    Arena *arena = w->arena;
    const IrExpr *a = hdl_register(w->m, "multiplicand", unit->bits);
    const IrExpr *b = hdl_register(w->m, "multiplier_rest", unit->bits);
    const IrExpr *product = hdl_register(w->m, "multiplier_sum", unit->bits);
    const IrExpr *is_busy = hdl_reset_register(w->m, "multiplying", 1, 0),
                 *start = net(w, unit->start);
    if (w->options->multiplies_in_parallel) {
        update(w, product, is_busy, ir_binary(arena, IR_MUL, a, b));
        update(w, is_busy, NULL, start);
    } else {
        const IrExpr *rest = shifted(w, IR_LSHR, b, 1);
        update(w, product, both(w, is_busy, ir_slice(arena, b, 0, 1)),
               ir_binary(arena, IR_ADD, product, a));
        update(w, product, start, zero(w, unit->bits));
        update(w, a, is_busy, shifted(w, IR_SHL, a, 1));
        update(w, b, is_busy, rest);
        update(w, is_busy, NULL, either(w, start, both(w, is_busy, ir_is_nonzero(arena, rest))));
    }
    // An idle unit takes whatever it is offered, so that its enables need not wait for `start`.
    update(w, a, negation(w, is_busy), net(w, unit->a));
    update(w, b, negation(w, is_busy), net(w, unit->b));
    hdl_drive(net(w, unit->is_busy), is_busy);
    hdl_drive(net(w, unit->result), product);
}

static void wire_divider(Wiring *w, const CoreUnit *unit) {
    HdlDivider divider = hdl_divider(w->m, both(w, w->ready, net(w, unit->start)),
                                     net(w, unit->is_signed), net(w, unit->a), net(w, unit->b));
    hdl_drive(net(w, unit->is_busy), divider.is_busy);
    hdl_drive(net(w, unit->result), divider.quotient);
    hdl_drive(net(w, unit->remainder), divider.remainder);
}

// ---- The buses

typedef struct {
    const IrExpr *read, *address, *count;
} Request;

// Whether a store may reach the cells that are fetched. Low bits decide, since the memory may be
// smaller than its addresses.
static const IrExpr *is_near(Wiring *w, const Bus *bus, const IrExpr *pc) {
    enum { COMPARED_BITS = 8 };
    int bits = MIN(COMPARED_BITS, MIN(bus->address->var.bits, w->core->prefetcher.index_bits));
    int near_bits = bits_needed((uint64_t)bus->read_lanes - 1);
    if (bits <= near_bits + 1)
        return ir_const(w->arena, 1, 1);
    const IrExpr *distance =
        ir_binary(w->arena, IR_SUB, ir_slice(w->arena, net(w, bus->address), 0, bits),
                  ir_slice(w->arena, pc, 0, bits));
    const IrExpr *blocks = ir_slice(w->arena, distance, near_bits, bits - near_bits);
    return negation(
        w, both(w, ir_is_nonzero(w->arena, blocks), ir_is_nonzero(w->arena, negation(w, blocks))));
}

static Request wire_prefetcher(Wiring *w, const Bus *bus, const IrExpr *const *cells) {
    Arena *arena = w->arena;
    const Prefetcher *p = &w->core->prefetcher;
    const Machine *machine = w->core->machine;
    const IrExpr *pc = net(w, w->core->registers[machine->pc->var.index]), *take = net(w, p->take);
    const IrExpr *is_full = hdl_reset_register(w->m, "window_is_full", 1, 0);
    const IrExpr *is_arriving = hdl_reset_register(w->m, "cells_are_arriving", 1, 0);
    const IrExpr *stores = net(w, bus->write), *is_busy = either(w, net(w, bus->read), stores);
    const IrExpr *is_kept =
        negation(w, hdl_wire(w->m, "window_is_stale", 1,
                             either(w, net(w, p->jump), both(w, stores, is_near(w, bus, pc)))));
    const IrExpr *fetches =
        hdl_wire(w->m, "fetches", 1,
                 both(w, negation(w, is_busy),
                      either(w, take, negation(w, either(w, is_full, is_arriving)))));
    const IrExpr *after =
        ir_binary(arena, IR_ADD, pc, ir_resize(arena, net_of(w, p->length), pc->bits, false));
    const IrExpr *address =
        hdl_wire(w->m, "fetch_address", pc->bits, ir_select(arena, is_full, after, pc));
    update(w, is_arriving, NULL, both(w, fetches, is_kept));
    update(w, is_full, NULL,
           both(w, is_kept, either(w, is_arriving, both(w, is_full, negation(w, take)))));
    update(w, net(w, p->address), NULL, address);
    hdl_drive(net(w, p->is_ready), both(w, is_full, negation(w, stores)));
    for (int i = 0; i < machine->longest_form; i++) {
        hdl_drive(net(w, p->arriving[i]), cells[i]);
        update(w, net(w, p->window[i]), is_arriving, net(w, p->arriving[i]));
    }
    EACH (measure, p->measures)
        update(w, net(w, measure->signal), is_arriving, net_of(w, measure->value));
    address =
        ir_resize(arena, ir_slice(arena, address, 0, p->index_bits), bus->address->var.bits, false);
    return (Request){
        either(w, fetches, net(w, bus->read)),
        ir_select(arena, is_busy, net(w, bus->address), address),
        ir_select(arena, is_busy, net(w, bus->count),
                  ir_const(arena, bus->count->var.bits, (uint64_t)machine->longest_form))};
}

static void wire_bus(Wiring *w, const Bus *bus) {
    int bits = bus->memory->cells.bits, per_port = cells_in_data_port(bus);
    const IrExpr *cells[MAX_FORM_CELLS], *data = NULL;
    for (int i = 0; i < bus->read_lanes; i++) {
        if (i % per_port == 0)
            data = hdl_input(w->m, data_port_name(w->arena, bus, i),
                             MIN(per_port, bus->read_lanes - i) * bits);
        if (!i)
            hdl_drive(net(w, bus->read_data), ir_resize(w->arena, data, bus->lanes * bits, false));
        cells[i] = ir_slice(w->arena, data, i % per_port * bits, bits);
    }
    Request request = bus == w->core->prefetcher.bus
                          ? wire_prefetcher(w, bus, cells)
                          : (Request){net(w, bus->read), net(w, bus->address), net(w, bus->count)};
    const IrExpr *values[BUS_OUTPUTS] = {request.read, net(w, bus->write), request.address,
                                         request.count, net(w, bus->write_data)};
    for (int i = 0; i < BUS_OUTPUTS; i++)
        hdl_output(w->m, arena_printf(w->arena, "%s_%s", bus->name, bus_outputs[i]),
                   values[i]->bits, values[i]);
}

HdlModule *core_module(Arena *arena, const Core *core, const CoreOptions *options) {
    Wiring w = {arena, core, options, hdl_module(arena, text_join(arena, core->name, "_core"))};
    w.ready = hdl_input(w.m, "ready", 1);
    EACH (signal, core->signals)
        map_put_pointer(arena, &w.nets, (*signal)->value, declare(&w, *signal));
    wire_states(&w);
    update(&w, net(&w, core->host.request), net(&w, core->host.is_done), zero(&w, 1));
    update(&w, net(&w, core->host.request), net(&w, core->host.start), ir_const(arena, 1, 1));
    EACH (signal, core->signals)
        wire_signal(&w, *signal);
    EACH (file, core->files)
        wire_file(&w, *file);
    EACH (bus, core->buses)
        if (is_used(*bus))
            wire_bus(&w, *bus);
    if (core->adder.bits)
        wire_adder(&w, &core->adder);
    if (core->shifter.bits)
        wire_shifter(&w, &core->shifter);
    if (core->multiplier.bits)
        wire_multiplier(&w, &core->multiplier);
    if (core->divider.bits)
        wire_divider(&w, &core->divider);
    return w.m;
}
