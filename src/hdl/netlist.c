// Merges equal logic, finds ranges forwards, and then the bits that are used backwards.
#include "hdl/netlist.h"

#include <assert.h>

enum { ROUNDS = 3 };     // a register in a loop of logic starts from its range of the round before
enum { DEEPEST = 1000 }; // beyond which a signal is put off, to spare the stack

// ---- Merging

static Net *shaped(Netlist *netlist, const IrExpr *e, Net *const operands[3]) {
    IrExpr shape = *e;
    for (int i = 0; i < 3; i++)
        shape.operands[i] = (const IrExpr *)operands[i];
    Net *net = (Net *)shapes_find(&netlist->shapes, &shape);
    if (net)
        return net;
    net = CLONE(netlist->arena, Net, shape, range_full(MIN(e->bits, IR_MAX_BITS)));
    shapes_add(netlist->arena, &netlist->shapes, &net->e);
    if (e->op == IR_SMULH)
        shaped(netlist, &(IrExpr){IR_MUL, e->bits}, operands)->upper = net;
    return net;
}

static const IrExpr *simpler_division(Arena *arena, const IrExpr *e) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    bool is_signed = e->op == IR_SDIV || e->op == IR_SREM, is_quotient = e->op <= IR_SDIV;
    uint64_t size = b->op == IR_CONST ? hdl_magnitude(arena, b, is_signed)->value : 0;
    if (size && !is_power_of_two(size))
        return NULL;
    HdlDivision d = {ir_const(arena, e->bits, 0), hdl_magnitude(arena, a, is_signed),
                     hdl_magnitude(arena, b, is_signed)};
    if (size && is_quotient)
        d.quotient = ir_slice(arena, d.quotient, bits_needed(size) - 1, e->bits);
    else if (size)
        d.rest = ir_binary(arena, IR_AND, d.quotient, ir_const(arena, e->bits, size - 1));
    for (int i = 0; !size && i < e->bits; i++)
        d = hdl_division_step(arena, d);
    return hdl_division_result(arena, e->op, a, b, d);
}

// In operations that have an operator. NULL if it is one.
static const IrExpr *simpler(Arena *arena, const IrExpr *e) {
    const IrExpr *a = e->operands[0], *b = e->operands[1];
    if (e->op >= IR_UDIV && e->op <= IR_SREM)
        return simpler_division(arena, e);
    if (e->op == IR_MUL && b->op == IR_CONST && is_power_of_two(b->value))
        return ir_binary(arena, IR_SHL, a, ir_const(arena, 8, (uint64_t)bits_needed(b->value) - 1));
    if (e->op != IR_ADD_OVERFLOWS && e->op != IR_SUB_OVERFLOWS)
        return NULL;
    bool adds = e->op == IR_ADD_OVERFLOWS;
    const IrExpr *signs = ir_binary(arena, IR_XOR, a, adds ? ir_unary(arena, IR_NOT, b) : b),
                 *change =
                     ir_binary(arena, IR_XOR, a, ir_binary(arena, adds ? IR_ADD : IR_SUB, a, b));
    return ir_slice(arena, ir_binary(arena, IR_AND, signs, change), a->bits - 1, 1);
}

Net *hdl_net(Netlist *netlist, const IrExpr *e) {
    Net *operands[3] = {0};
    if (e->op == IR_CONST || e->op == IR_VAR)
        return shaped(netlist, e, operands);
    Net *net = map_get_pointer(&netlist->by_expression, e);
    if (net)
        return net;
    const IrExpr *other = simpler(netlist->arena, e);
    for (int i = 0; !other && i < ir_ops[e->op].operand_count; i++)
        operands[i] = hdl_net(netlist, e->operands[i]);
    net = other ? hdl_net(netlist, other) : shaped(netlist, e, operands);
    map_put_pointer(netlist->arena, &netlist->by_expression, e, net);
    return net;
}

Net *hdl_net_of_signal(Netlist *netlist, const HdlSignal *signal) {
    return hdl_net(netlist, &(IrExpr){IR_VAR, signal->var.bits, .var = &signal->var});
}

// ---- Ranges

bool net_is_constant(const Net *net, uint64_t *value) {
    int64_t number;
    bool is_single = range_is_single(net->range, &number);
    *value = (uint64_t)number & bit_mask(net->e.bits);
    return is_single;
}

Net *net_resolved(const IrExpr *e) {
    uint64_t value;
    if (e->op == IR_SELECT && net_is_constant((const Net *)e->operands[0], &value))
        return net_resolved(e->operands[value ? 1 : 2]);
    for (int i = 0; i < 2 && ir_ops[e->op].associates && e->op != IR_MUL; i++)
        if (net_is_constant((const Net *)e->operands[i], &value) &&
            value == (e->op == IR_AND ? bit_mask(e->bits) : 0))
            return net_resolved(e->operands[!i]);
    return (Net *)e;
}

static Range range_of(Netlist *netlist, const IrExpr *e);

static Range range_of_source(Netlist *netlist, const IrExpr *e) {
    return range_of(netlist, &hdl_net(netlist, e)->e);
}

static Range range_of_elements(int bits, const uint64_t *values, uint64_t count) {
    Range range = range_empty();
    for (uint64_t i = 0; i < count; i++)
        range = range_union(range, range_between(bits, values[i], values[i]));
    return range;
}

static Range range_of_signal(Netlist *netlist, const HdlSignal *signal) {
    if (signal->kind == HDL_WIRE) {
        assert(signal->value);
        Range range = range_of_source(netlist, signal->value);
        return signal->is_opaque ? range_full(signal->var.bits) : range;
    }
    if (signal->kind == HDL_INPUT || signal->kind == HDL_PIN)
        return range_full(MIN(signal->var.bits, IR_MAX_BITS));
    Range range = signal->contents
                      ? range_of_elements(signal->var.bits, signal->contents, signal->array.count)
                      : range_empty();
    range_of_source(netlist, signal->clock);
    if (signal->reset) {
        range_of_source(netlist, signal->reset);
        range = range_of_source(netlist, signal->zero);
    }
    EACH (update, signal->updates) {
        int64_t enable;
        if (range_is_single(range_of_source(netlist, update->enable), &enable) && !enable)
            continue;
        if (update->address)
            range_of_source(netlist, update->address);
        range = range_union(range, range_of_source(netlist, update->value));
    }
    if (signal->is_opaque)
        return range_full(signal->var.bits);
    return range_is_empty(range) ? range_between(signal->var.bits, 0, 0) : range;
}

static Range fresh_range(Netlist *netlist, const IrExpr *e) {
    Range of[3];
    int64_t test;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        of[i] = range_of(netlist, e->operands[i]);
    switch (e->op) {
    case IR_CONST: return range_between(e->bits, e->value, e->value);
    case IR_VAR: return range_of_signal(netlist, hdl_signal_of(e));
    case IR_LOAD:
        return e->array->kind == IR_TABLE
                   ? range_of_elements(e->bits, e->array->values, e->array->count)
                   : range_of(netlist, &hdl_net_of_signal(netlist, hdl_memory_of(e->array))->e);
    case IR_SELECT:
        return range_is_single(of[0], &test) ? of[test ? 1 : 2] : range_union(of[1], of[2]);
    default: return range_of_expression(e, of[0], of[ir_ops[e->op].operand_count - 1]);
    }
}

static Range range_of(Netlist *netlist, const IrExpr *e) {
    Net *net = (Net *)e;
    if (net->round == netlist->round)
        return net->range;
    if (e->op == IR_VAR && netlist->depth > DEEPEST) {
        PUSH(netlist->arena, netlist->put_off, (PutOff){net});
        return net->range;
    }
    net->round = netlist->round;
    netlist->depth++;
    // Both the old range and the new one hold, and what was once constant must stay so.
    Range fresh = fresh_range(netlist, e), both = range_assuming(fresh, IS_EQUAL, net->range);
    netlist->depth--;
    return net->range = range_is_empty(both) ? fresh : both;
}

// ---- Widths

int net_bits_as(const Net *net, bool is_signed) {
    Interval bounds = range_signed_bounds(net->range);
    if (!is_signed)
        return bounds.low < 0 ? net->e.bits : bits_needed((uint64_t)bounds.high);
    uint64_t size = (uint64_t)MAX(bounds.high, ~bounds.low);
    return size ? bits_needed(size) + 1 : 1;
}

Operands net_operands(const Net *net) {
    IrOp op = net->e.op;
    const Net *a = net_resolved(net->e.operands[0]),
              *b = op == IR_LSHR || op == IR_ASHR ? a : net_resolved(net->e.operands[1]);
    bool is_signed = !(range_is_natural(a->range) && range_is_natural(b->range)) && op != IR_LSHR &&
                     op != IR_UDIV && op != IR_UREM;
    return (Operands){MAX(net_bits_as(a, is_signed), net_bits_as(b, is_signed)), is_signed};
}

static void use(Netlist *netlist, const IrExpr *e, int bits, bool is_new);

static void use_source(Netlist *netlist, const IrExpr *e, int bits, bool is_new) {
    use(netlist, &hdl_net(netlist, e)->e, bits, is_new);
}

static void use_drivers(Netlist *netlist, const HdlSignal *signal, int bits, bool is_new) {
    if (signal->kind == HDL_WIRE)
        use_source(netlist, signal->value, bits, is_new);
    if (signal->kind == HDL_REGISTER || signal->kind == HDL_MEMORY)
        use_source(netlist, signal->clock, 1, is_new);
    if (signal->reset) {
        use_source(netlist, signal->reset, 1, is_new);
        use_source(netlist, signal->zero, bits, is_new);
    }
    EACH (update, signal->updates) {
        uint64_t enable;
        if (net_is_constant(hdl_net(netlist, update->enable), &enable) && !enable)
            continue;
        use_source(netlist, update->enable, 1, is_new);
        use_source(netlist, update->value, bits, is_new);
        if (update->address)
            use_source(netlist, update->address, address_bits(&signal->array), is_new);
    }
}

static int operand_bits(const Net *net, int index) {
    IrOp op = net->e.op;
    uint64_t count;
    if (op == IR_LOAD)
        return address_bits(net->e.array);
    if (op >= IR_SHL && op <= IR_ASHR && !index &&
        net_is_constant(net_resolved(net->e.operands[1]), &count)) {
        int distance = (int)MIN(count, IR_MAX_BITS);
        return op == IR_SHL ? net->width - distance : net->width + distance;
    }
    bool needs_all = ir_ops[op].is_test || (op >= IR_UMULH && op <= IR_SREM) || op == IR_LSHR ||
                     op == IR_ASHR || (op == IR_SHL && index);
    return needs_all ? IR_MAX_BITS : net->width;
}

static int width_for(const Net *net, int bits) {
    IrOp op = net->e.op;
    uint64_t count;
    if (op == IR_VAR && signal_is_whole(hdl_signal_of(&net->e)))
        return net->e.bits;
    int significant = net_bits_as(net, !range_is_natural(net->range));
    if ((op >= IR_UDIV && op <= IR_SREM) ||
        ((op == IR_LSHR || op == IR_ASHR) &&
         !net_is_constant(net_resolved(net->e.operands[1]), &count)))
        return MAX(net_operands(net).bits, significant);
    return MIN(bits, significant);
}

// `is_new` unless the user has asked before, for fewer bits.
static void use(Netlist *netlist, const IrExpr *e, int bits, bool is_new) {
    Net *net = net_resolved(e);
    uint64_t value;
    bool is_port = net->e.op == IR_VAR && hdl_signal_of(&net->e)->is_output;
    net->uses += is_new;
    if (bits <= 0 || (net_is_constant(net, &value) && !is_port))
        return;
    int old = net->width, width = width_for(net, bits);
    if (width <= old)
        return;
    net->width = width;
    netlist->depth++;
    if (net->e.op == IR_VAR && netlist->depth > DEEPEST)
        PUSH(netlist->arena, netlist->put_off, (PutOff){net, !old});
    else if (net->e.op == IR_VAR)
        use_drivers(netlist, hdl_signal_of(&net->e), width, !old);
    if (net->e.op == IR_LOAD && net->e.array->kind != IR_TABLE)
        use(netlist, &hdl_net_of_signal(netlist, hdl_memory_of(net->e.array))->e, IR_MAX_BITS,
            !old);
    for (int i = 0; i < ir_ops[net->e.op].operand_count; i++)
        use(netlist, net->e.operands[i], operand_bits(net, i), !old);
    netlist->depth--;
}

// ---- From the outputs

static void visit(Netlist *netlist, const IrExpr *e) {
    if (netlist->round <= ROUNDS)
        range_of_source(netlist, e);
    else
        use_source(netlist, e, e->bits, true);
    while (netlist->put_off.count) {
        PutOff next = netlist->put_off.items[--netlist->put_off.count];
        if (netlist->round <= ROUNDS)
            range_of(netlist, &next.net->e);
        else
            use_drivers(netlist, hdl_signal_of(&next.net->e), next.net->width, next.is_new);
    }
}

static void visit_roots(Netlist *netlist, const HdlModule *m) {
    EACH (signal, m->signals)
        if (signal_is_whole(*signal))
            visit(netlist, ir_var(netlist->arena, &(*signal)->var));
    EACH (instance, m->instances)
        EACH (connection, (*instance)->connections)
            visit(netlist, connection->value);
    EACH (print, m->prints) {
        visit(netlist, print->clock);
        visit(netlist, print->enable);
        EACH (argument, print->arguments)
            visit(netlist, argument->value);
    }
    EACH (part, m->parts)
        visit_roots(netlist, *part);
}

Netlist *hdl_analyse(Arena *arena, const HdlModule *m) {
    Netlist *netlist = CLONE(arena, Netlist, arena);
    for (netlist->round = 1; netlist->round <= ROUNDS + 1; netlist->round++)
        visit_roots(netlist, m);
    return netlist;
}
