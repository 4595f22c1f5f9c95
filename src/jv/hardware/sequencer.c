// The sequencer section: a bit for each stage that says whether a pass is in it, and the stalls.
#include "jv/hardware/circuit.h"

static const IrExpr *as_control(const IrExpr *signal, const char *port_name) {
    hdl_signal_of(signal)->is_control = true;
    hdl_signal_of(signal)->port_name = port_name;
    return signal;
}

static const IrExpr *control_wire(Circuit *c, const Region *region, const char *ending,
                                  const IrExpr *value) {
    return as_control(hdl_wire(circuit_module(c, region->core->instance),
                               text_join(c->arena, region->name, ending), 1, value),
                      "enable");
}

static const IrExpr *control_register(Circuit *c, const Region *region, const char *ending,
                                      int bits, uint64_t at_reset) {
    const IrExpr *reg =
        hdl_reset_register(circuit_module(c, region->core->instance),
                           text_join(c->arena, region->name, ending), bits, at_reset);
    hdl_signal_of(reg)->clock = region->stages->clock;
    return as_control(reg, "valid");
}

static bool is_back_edge(const Region *region, const Exit *exit) {
    return region->is_pipelined && exit->target == region;
}

static const IrExpr *is_taken(Circuit *c, const Exit *exit, int stage) {
    return circuit_value(c, exit->op->guard->value, stage, exit->op->result.owner);
}

// ---- Enables

// Makes a register hold whether a pass is in `stage`, and `test` held for it in the stage before.
static void follow_pass(const Circuit *c, const Stages *s, const IrExpr *reg, int stage,
                        const IrExpr *test) {
    const IrExpr *comes = (stage == s->last_of_front + 1 ? s->fires : s->valid)[stage - 1];
    hdl_update(reg, stage <= s->last_of_front ? s->front_goes : s->go, both_of(c, comes, test),
               (Span){0});
}

// It is a register if the guard is known in time, since enables reach far.
const IrExpr *circuit_is_due(Circuit *c, const Op *op) {
    const Region *region = op->region;
    const IrExpr *test = op->guard->value;
    Op *guard = test->op == IR_VAR ? op_of(test) : NULL;
    if (!guard || guard->stage == op->stage)
        return both_of(c, region->stages->valid[op->stage],
                       circuit_value(c, test, op->stage, region->core->instance));
    if (!guard->dues)
        guard->dues = NEW_ARRAY(c->arena, const IrExpr *, region->depth);
    if (!guard->dues[op->stage]) {
        guard->dues[op->stage] = control_register(
            c, region, arena_printf(c->arena, "_valid%d_%s", op->stage, guard->result.name), 1, 0);
        follow_pass(c, region->stages, guard->dues[op->stage], op->stage,
                    circuit_value(c, test, op->stage - 1, region->core->instance));
    }
    return guard->dues[op->stage];
}

const IrExpr *circuit_enable(Circuit *c, const Op *op) {
    const Stages *s = op->region->stages;
    const Instance *core = op->region->core->instance;
    if (op->guard->value->op == IR_CONST)
        return s->fires[op->stage];
    const IrExpr *enable =
        both_of(c, circuit_is_due(c, op), op->stage <= s->last_of_front ? s->front_goes : s->go);
    return op->result.owner == core ? enable
                                    : control_wire(c, op->region,
                                                   arena_printf(c->arena, "_step%d_%s", op->stage,
                                                                op->result.owner->name),
                                                   enable);
}

// ---- Stages

static void declare_stages(Circuit *c, Region *region) {
    Stages *s = region->stages =
        CLONE(c->arena, Stages, NEW_ARRAY(c->arena, const IrExpr *, region->depth),
              NEW_ARRAY(c->arena, const IrExpr *, region->depth), region->core->ports->go,
              .last_of_front = -1, region_is_fast(region) ? c->fast_clock : c->top->clock);
    EACH (op, region->ops)
        if (op_is_input(*op))
            s->last_of_front =
                region->is_pipelined ? MAX(s->last_of_front, (*op)->stage) : region->depth - 1;
    if (region_is_fast(region))
        s->go = control_wire(c, region, "_go", NULL);
    s->front_goes = s->last_of_front < 0 ? s->go : control_wire(c, region, "_fed", NULL);
    bool starts_late = false;
    EACH (exit, region->exits)
        starts_late |= is_back_edge(region, exit) && exit->op->stage == region->interval;
    for (int i = 0; i < region->depth; i++) {
        const char *ending = arena_printf(c->arena, "_valid%d", i);
        s->valid[i] = !i && starts_late
                          ? control_wire(c, region, ending, NULL)
                          : control_register(c, region, ending, 1,
                                             !i && region == region->core->regions.items[0]);
        s->fires[i] =
            control_wire(c, region, arena_printf(c->arena, "_step%d", i),
                         both_of(c, s->valid[i], i <= s->last_of_front ? s->front_goes : s->go));
    }
}

static bool uses_a_ram_on_both_sides(const Region *region) {
    int last = region->stages->last_of_front;
    EACH (a, region->ops)
        for (size_t i = 0; (*a)->memory && (*a)->stage <= last && i < region->ops.count; i++)
            if (region->ops.items[i]->memory == (*a)->memory && region->ops.items[i]->stage > last)
                return true;
    return false;
}

// The front goes on only a whole number of intervals behind, so that no two passes meet at a port.
static const IrExpr *is_in_step(Circuit *c, const Region *region) {
    const Stages *s = region->stages;
    if (region->interval == 1 || !uses_a_ram_on_both_sides(region))
        return ir_const(c->arena, 1, 1);
    uint64_t last = (uint64_t)region->interval - 1;
    const IrExpr *lag = control_register(c, region, "_lag", bits_needed(last), 0);
    hdl_update(lag, both_of(c, s->go, opposite_of(c, s->front_goes)),
               ir_select(c->arena, equal_to(c, lag, last), ir_const(c->arena, lag->bits, 0),
                         ir_binary(c->arena, IR_ADD, lag, ir_const(c->arena, lag->bits, 1))),
               (Span){0});
    return equal_to(c, lag, 0);
}

static void drive_stalls(Circuit *c, const Region *region) {
    const Stages *s = region->stages;
    const Ports *ports = region->core->ports;
    int last = region->depth - 1;
    Values wants = {0}, leaves = {0};
    EACH (op, region->ops)
        if (op_is_input(*op))
            PUSH(c->arena, wants, circuit_is_due(c, *op));
    const IrExpr *has_input = region == region->core->regions.items[0]
                                  ? both_of(c, ports->has_input, ports->may_start)
                                  : ports->has_input;
    if (wants.count)
        hdl_drive(s->front_goes,
                  both_of(c, both_of(c, s->go, is_in_step(c, region)),
                          either_of(c, has_input, opposite_of(c, circuit_any(c, 1, wants)))));
    if (!region_is_fast(region))
        return;
    // A loop on the 2x clock ends on an edge of both.
    EACH (exit, region->exits)
        if (exit->target != region)
            PUSH(c->arena, leaves, is_taken(c, exit, last));
    hdl_drive(
        s->go,
        both_of(c, ports->go,
                either_of(c, c->is_on_edge,
                          opposite_of(c, both_of(c, s->valid[last], circuit_any(c, 1, leaves))))));
}

static void add_exits(Circuit *c, const Region *region) {
    const Stages *s = region->stages;
    EACH (exit, region->exits) {
        int stage = is_back_edge(region, exit) ? region->interval - 1 : region->depth - 1;
        if (exit->op->stage > stage)
            continue;
        bool is_crossing = region_is_fast(exit->target) && !region_is_fast(region);
        PUSH(c->arena, exit->target->stages->starts,
             circuit_slow_enable(c, is_crossing,
                                 both_of(c, s->fires[stage], is_taken(c, exit, stage))));
    }
}

// If a loop's test is known only in the clock that the next pass starts, that pass needs no
// register unless it has to wait.
static const IrExpr *drive_late_start(Circuit *c, const Region *region) {
    const Stages *s = region->stages;
    const IrExpr *waits = control_register(c, region, "_waits", 1, 0);
    EACH (exit, region->exits) {
        if (!is_back_edge(region, exit))
            continue;
        const IrExpr *again = is_taken(c, exit, region->interval);
        hdl_drive(s->valid[0], either_of(c, waits, both_of(c, s->valid[region->interval], again)));
        PUSH(c->arena, region->stages->starts,
             both_of(c, both_of(c, s->fires[region->interval], again),
                     opposite_of(c, s->front_goes)));
    }
    return waits;
}

static void move_passes(Circuit *c, const Region *region) {
    const Stages *s = region->stages;
    const IrExpr *first =
        hdl_signal_of(s->valid[0])->kind == HDL_WIRE ? drive_late_start(c, region) : s->valid[0];
    const IrExpr *stays = s->last_of_front < 0 ? ir_const(c->arena, 1, 0)
                                               : both_of(c, first, opposite_of(c, s->front_goes));
    hdl_update(first, s->go, either_of(c, circuit_any(c, 1, s->starts), stays),
               region->loop ? region->loop->span : (Span){0});
    for (int i = 1; i < region->depth; i++)
        follow_pass(c, s, s->valid[i], i, ir_const(c->arena, 1, 1));
}

// ---- Streams

// Whether an output happens, if there is room.
static const IrExpr *is_offered(Circuit *c, const Op *op) {
    return op->stage <= op->region->stages->last_of_front
               ? circuit_enable(c, op)
               : both_of(c, circuit_is_due(c, op), c->may_run);
}

static void drive_streams(Circuit *c, const Core *core) {
    const Ports *ports = core->ports;
    Values takes = {0};
    Uses writes = {0};
    const IrExpr *ends = NULL;
    EACH (region, core->regions)
        EACH (item, (*region)->ops) {
            const Op *op = *item;
            if (op->kind == OP_READ || op->kind == OP_DROP)
                PUSH(c->arena, takes,
                     op->kind == OP_DROP
                         ? circuit_enable(c, op)
                         : both_of(c, circuit_enable(c, op), opposite_of(c, ports->input_ended)));
            if (op->kind == OP_WRITE)
                PUSH(c->arena, writes,
                     (Use){circuit_is_due(c, op), is_offered(c, op),
                           .value = circuit_value(c, op->value, op->stage, op->result.owner),
                           op->result.var.span});
            if (op->kind == OP_END)
                ends = is_offered(c, op);
        }
    Use write = writes.count ? circuit_chosen_use(c, writes)
                             : (Use){.enable = ir_const(c->arena, 1, 0),
                                     .value = ir_const(c->arena, ports->output->bits, 0)};
    hdl_drive(as_control(ports->take, NULL), circuit_any(c, 1, takes));
    hdl_drive(as_control(ports->give, NULL), write.enable);
    hdl_drive(as_control(ports->output_ended, NULL), ends);
    hdl_drive(ports->output, write.value);
    hdl_signal_of(ports->output)->var.span = write.span;
}

void circuit_add_core(Circuit *c, Core *core) {
    as_control(core->ports->go, "enable");
    EACH (region, core->regions)
        declare_stages(c, *region);
    EACH (region, core->regions) {
        circuit_execute(c, *region);
        drive_stalls(c, *region);
        add_exits(c, *region);
    }
    EACH (region, core->regions)
        move_passes(c, *region);
    drive_streams(c, core);
}
