// The top module: its ports, the adapters behind them, and the chain of cores between those.
#include "jv/hardware.h"
#include "jv/hardware/circuit.h"
#include "jv/template.h"

// A signal of an AXI interface. Its adapter has it under the same name, less the prefix.
typedef struct {
    const char *name;
    int bits;
    bool is_output;
} Pin;

static const Pin control_pins[] = {
    {"awaddr", 24},      {"awvalid", 1},      {"awready", 1, true}, {"wdata", 32},
    {"wvalid", 1},       {"wready", 1, true}, {"bresp", 2, true},   {"bvalid", 1, true},
    {"bready", 1},       {"araddr", 24},      {"arvalid", 1},       {"arready", 1, true},
    {"rdata", 32, true}, {"rresp", 2, true},  {"rvalid", 1, true},  {"rready", 1}};

static const IrExpr *connection(const HdlInstance *adapter, const char *port) {
    EACH (item, adapter->connections)
        if (!strcmp(item->port, port))
            return item->value;
    return NULL;
}

static void add_pins(Circuit *c, HdlInstance *adapter, const char *prefix, const Pin *pins,
                     size_t count) {
    for (const Pin *pin = pins; pin < pins + count; pin++) {
        const char *name = text_join(c->arena, prefix, pin->name);
        if (pin->is_output)
            hdl_pin_out(adapter, pin->name, name, pin->bits);
        else
            hdl_connect(adapter, pin->name, hdl_input(c->top, name, pin->bits));
    }
}

static void add_stream_pins(Circuit *c, HdlInstance *adapter, int bits, bool goes_out) {
    Pin pins[] = {{"tdata", bits, goes_out},
                  {"tkeep", bits / 8, goes_out},
                  {"tlast", 1, goes_out},
                  {"tvalid", 1, goes_out},
                  {"tready", 1, !goes_out}};
    add_pins(c, adapter, goes_out ? "m_axis_" : "s_axis_", pins, COUNT(pins));
}

static HdlInstance *new_adapter(Circuit *c, const char *kind, const char *parameters,
                                const char *name) {
    HdlInstance *adapter = hdl_instance(
        c->top, arena_printf(c->arena, "%s_%s #(%s)", c->g->program->name, kind, parameters), name);
    hdl_connect(adapter, "clk", c->top->clock);
    return adapter;
}

// ---- Streams

static Ports *new_ports(Circuit *c, const Instance *core) {
    HdlModule *m = circuit_module(c, core);
    return CLONE(c->arena, Ports, ir_const(c->arena, 1, 1), .take = hdl_wire(m, "take", 1, NULL),
                 hdl_wire(m, "give", 1, NULL), hdl_wire(m, "give_end", 1, NULL),
                 hdl_wire(m, "given", core->output->element->bits, NULL),
                 hdl_wire(m, "go", 1, NULL));
}

static void feed(Circuit *c, HdlInstance *adapter, const Core *core) {
    hdl_connect(adapter, "clear", c->top->reset);
    hdl_connect(adapter, "take", core->ports->take);
    core->ports->has_input = hdl_pin(adapter, "valid", 1);
    core->ports->input_ended = hdl_pin(adapter, "ended", 1);
    core->ports->input = hdl_pin(adapter, "data", core->instance->input->element->bits);
}

static void add_input(Circuit *c, const Core *core) {
    const Type *element = core->instance->input->element;
    int bits = c->g->program->input_bus_bits;
    HdlInstance *adapter = new_adapter(c, "input",
                                       arena_printf(c->arena, ".BUS(%d), .LANE(%d), .BITS(%d)",
                                                    bits, lane_bits(element), element->bits),
                                       "in");
    add_stream_pins(c, adapter, bits, false);
    feed(c, adapter, core);
}

static void add_link(Circuit *c, const Core *from, const Core *to) {
    const Channel *link = to->instance->input;
    HdlInstance *adapter = new_adapter(
        c, "link",
        arena_printf(c->arena, ".BITS(%d), .DEPTH(%d)", link->element->bits, link->depth),
        link->name);
    from->ports->has_room = hdl_pin(adapter, "ready", 1);
    hdl_connect(adapter, "give", from->ports->give);
    hdl_connect(adapter, "give_end", from->ports->output_ended);
    hdl_connect(adapter, "given", from->ports->output);
    feed(c, adapter, to);
}

// Gives whether a beat is waiting.
static const IrExpr *add_output(Circuit *c, const Core *core) {
    const Type *element = core->instance->output->element;
    int bits = c->g->program->output_bus_bits, lane = lane_bits(element);
    HdlInstance *adapter =
        new_adapter(c, "output", arena_printf(c->arena, ".BUS(%d), .LANE(%d)", bits, lane), "out");
    hdl_connect(adapter, "rst", c->outer_reset);
    hdl_connect(adapter, "clear", c->top->reset);
    add_stream_pins(c, adapter, bits, true);
    core->ports->has_room = hdl_pin(adapter, "ready", 1);
    hdl_connect(adapter, "give", core->ports->give);
    hdl_connect(adapter, "give_end", core->ports->output_ended);
    hdl_connect(adapter, "data",
                ir_resize(c->arena, core->ports->output, lane, element->is_signed));
    return connection(adapter, "tvalid");
}

// Gives whether a call is in progress.
static const IrExpr *add_chain(Circuit *c, const IrExpr *enable) {
    const Graph *g = c->g;
    Values busy = {0};
    EACH (core, g->cores) {
        (*core)->ports = new_ports(c, (*core)->instance);
        if (core == g->cores.items) {
            add_input(c, *core);
            (*core)->ports->may_start = enable;
            continue;
        }
        add_link(c, core[-1], *core);
        PUSH(c->arena, busy, (*core)->ports->has_input);
    }
    PUSH(c->arena, busy, add_output(c, LAST(g->cores)));
    EACH (core, g->cores) {
        hdl_drive((*core)->ports->go, both_of(c, (*core)->ports->has_room, c->may_run));
        circuit_add_core(c, *core);
        PUSH(c->arena, busy, opposite_of(c, (*core)->regions.items[0]->stages->valid[0]));
    }
    return circuit_any(c, 1, busy);
}

// ---- The rest

static void add_fast_clock(Circuit *c) {
    bool is_needed = false;
    EACH (core, c->g->cores)
        EACH (region, (*core)->regions)
            is_needed |= region_is_fast(*region);
    if (!is_needed)
        return;
    c->fast_clock = hdl_input(c->top, "clk2x", 1);
    const IrExpr *tick = hdl_reset_register(c->top, "tick", 1, 0),
                 *seen = hdl_register(c->top, "tick_seen", 1);
    hdl_update(tick, NULL, opposite_of(c, tick), (Span){0});
    hdl_update(seen, NULL, tick, (Span){0});
    c->is_on_edge = hdl_wire(c->top, "on_clk_edge", 1, ir_binary(c->arena, IR_EQ, tick, seen));
    hdl_signal_of(seen)->clock = c->fast_clock;
    hdl_signal_of(tick)->is_control = hdl_signal_of(seen)->is_control = true;
    hdl_signal_of(c->is_on_edge)->is_control = true;
}

static bool shares_a_port_with_bus(const Graph *g) {
    EACH (memory, g->memories)
        if ((*memory)->is_written && (*memory)->variable->access != ACCESS_NONE)
            return true;
    return false;
}

static void build_top(Circuit *c) {
    const JvProgram *program = c->g->program;
    add_fast_clock(c);
    HdlInstance *control = new_adapter(
        c, "control", arena_printf(c->arena, ".SIGNATURE(32'h%08x)", program->signature), "bus");
    c->outer_reset = c->top->reset;
    hdl_connect(control, "rst", c->outer_reset);
    add_pins(c, control, "s_axil_", control_pins, COUNT(control_pins));
    hdl_input(c->top, "s_axil_wstrb", 4);
    c->top->reset = hdl_pin(control, "clear", 1);
    c->late_reset = hdl_pin(control, "cleared", 1);
    circuit_module(c, program->top);
    circuit_add_lanes(c);
    Bus bus = {hdl_pin(control, "writing", 1),
               ir_slice(c->arena, connection(control, "awaddr"), 2, 22),
               connection(control, "wdata"), hdl_pin(control, "reading", 1),
               ir_slice(c->arena, connection(control, "araddr"), 2, 22)};
    // Between reads it is a word beyond all variables.
    bus.read_word = either_of(
        c, ir_resize(c->arena, bus.read_word, 24, false),
        ir_binary(c->arena, IR_SHL, ir_resize(c->arena, opposite_of(c, bus.is_reading), 24, false),
                  ir_const(c->arena, 8, 23)));
    c->may_run =
        shares_a_port_with_bus(c->g) ? opposite_of(c, bus.is_writing) : ir_const(c->arena, 1, 1);
    const IrExpr *is_busy = add_chain(c, hdl_pin(control, "enable", 1));
    hdl_connect(control, "idle", hdl_wire(c->top, "idle", 1, opposite_of(c, is_busy)));
    hdl_connect(control, "variable",
                hdl_wire(c->top, "read_back", 32, circuit_add_variables(c, &bus)));
    EACH (memory, c->g->memories)
        if ((*memory)->ram)
            circuit_finish_ram(c, *memory);
}

bool jv_write_hardware(Arena *arena, Diags *diags, const JvProgram *program, Writer *sv,
                       Writer *report) {
    Graph *g = graph_build(arena, diags, program);
    if (diags->errors)
        return false;
    graph_keep_live(g);
    graph_schedule(g);
    if (diags->errors)
        return false;
    Circuit c = {g, arena, hdl_module(arena, hdl_legal_name(arena, program->name))};
    build_top(&c);
    write_format(sv, "// Corewright wrote this from %s.jv. %s.rpt gives its timing.\n",
                 program->name, program->name);
    Holes holes = {arena};
    jv_hole(&holes, "name", "%s", program->name);
    write_string(sv, jv_fill(&holes, "adapters.sv.in"));
    if (g->cores.count > 1)
        write_string(sv, jv_fill(&holes, "link.sv.in"));
    hdl_write(sv, c.top, program->sources);
    graph_write_report(report, g);
    return true;
}
