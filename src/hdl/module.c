// Builds modules.
#include <assert.h>

#include "hdl/hdl.h"

static const IrExpr *add_signal(HdlModule *m, HdlKind kind, const char *name, int bits) {
    PUSH(m->arena, m->signals,
         CLONE(m->arena, HdlSignal, {name, bits, IR_GLOBAL}, .kind = kind, m, .clock = m->clock));
    return ir_var(m->arena, &LAST(m->signals)->var);
}

HdlModule *hdl_module(Arena *arena, const char *name) {
    HdlModule *m = CLONE(arena, HdlModule, arena, name);
    m->clock = hdl_input(m, "clk", 1);
    m->reset = hdl_input(m, "rst", 1);
    return m;
}

HdlModule *hdl_part(HdlModule *parent, const char *name, const char *instance_name) {
    PUSH(parent->arena, parent->parts,
         CLONE(parent->arena, HdlModule, parent->arena, name, .clock = parent->clock, parent->reset,
               .parent = parent, instance_name));
    return LAST(parent->parts);
}

HdlModule *hdl_lane(HdlModule *parent, const char *name, const char *loop_name, int index) {
    HdlModule *lane = hdl_part(parent, name, arena_printf(parent->arena, "%s%d", loop_name, index));
    lane->loop_name = loop_name;
    return lane;
}

const IrExpr *hdl_input(HdlModule *m, const char *name, int bits) {
    assert(!m->parent);
    return add_signal(m, HDL_INPUT, name, bits);
}

void hdl_drive(const IrExpr *wire, const IrExpr *value) {
    assert(hdl_signal_of(wire)->kind == HDL_WIRE && (!value || value->bits == wire->bits));
    hdl_signal_of(wire)->value = value;
}

const IrExpr *hdl_wire(HdlModule *m, const char *name, int bits, const IrExpr *value) {
    const IrExpr *wire = add_signal(m, HDL_WIRE, name, bits);
    hdl_drive(wire, value);
    return wire;
}

const IrExpr *hdl_output(HdlModule *m, const char *name, int bits, const IrExpr *value) {
    assert(!m->parent);
    const IrExpr *wire = hdl_wire(m, name, bits, value);
    hdl_signal_of(wire)->is_output = true;
    return wire;
}

const IrExpr *hdl_register(HdlModule *m, const char *name, int bits) {
    return add_signal(m, HDL_REGISTER, name, bits);
}

const IrExpr *hdl_reset_register(HdlModule *m, const char *name, int bits, uint64_t at_reset) {
    const IrExpr *reg = hdl_register(m, name, bits);
    hdl_signal_of(reg)->reset = m->reset;
    hdl_signal_of(reg)->zero = ir_const(m->arena, bits, at_reset);
    return reg;
}

static void add_update(HdlSignal *signal, HdlUpdate update) {
    Arena *arena = signal->module->arena;
    update.enable = update.enable ? update.enable : ir_const(arena, 1, 1);
    assert(update.enable->bits == 1 && update.value->bits == signal->var.bits);
    PUSH(arena, signal->updates, update);
}

void hdl_update(const IrExpr *reg, const IrExpr *enable, const IrExpr *value, Span span) {
    assert(hdl_signal_of(reg)->kind == HDL_REGISTER);
    add_update(hdl_signal_of(reg), (HdlUpdate){enable, value, NULL, span});
}

const IrArray *hdl_memory(HdlModule *m, const char *name, int bits, uint64_t count) {
    HdlSignal *memory = hdl_signal_of(add_signal(m, HDL_MEMORY, name, bits));
    memory->array = (IrArray){name, IR_MEMORY, bits, count};
    return &memory->array;
}

void hdl_store(const IrArray *memory, const IrExpr *enable, const IrExpr *address,
               const IrExpr *value, Span span) {
    add_update(hdl_memory_of(memory), (HdlUpdate){enable, value, address, span});
}

HdlInstance *hdl_instance(HdlModule *m, const char *type, const char *name) {
    PUSH(m->arena, m->instances, CLONE(m->arena, HdlInstance, m, type, name));
    return LAST(m->instances);
}

void hdl_connect(HdlInstance *instance, const char *port, const IrExpr *value) {
    PUSH(instance->module->arena, instance->connections, (HdlConnection){port, value});
}

static const IrExpr *add_pin(HdlInstance *instance, const char *port, const char *name, int bits) {
    const IrExpr *pin = add_signal(instance->module, HDL_PIN, name, bits);
    PUSH(instance->module->arena, instance->connections, (HdlConnection){port, pin, true});
    return pin;
}

const IrExpr *hdl_pin(HdlInstance *instance, const char *port, int bits) {
    return add_pin(instance, port,
                   arena_printf(instance->module->arena, "%s_%s", instance->name, port), bits);
}

const IrExpr *hdl_pin_out(HdlInstance *instance, const char *port, const char *name, int bits) {
    const IrExpr *pin = add_pin(instance, port, name, bits);
    hdl_signal_of(pin)->is_output = true;
    return pin;
}
