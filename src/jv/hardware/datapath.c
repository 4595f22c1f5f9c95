// The execution section: each step's register, and those that carry a value on to later stages.
#include "jv/hardware/circuit.h"

static HdlModule *module_of(Circuit *c, const Op *op) {
    return circuit_module(c, op->result.owner);
}

static const IrExpr *new_register(Circuit *c, const Op *op, const char *ending) {
    const char *name = op->result.name ? hdl_legal_name(c->arena, op->result.name) : "term";
    const IrExpr *reg = hdl_register(op->lane ? op->lane->module : module_of(c, op),
                                     text_join(c->arena, name, ending), op->result.var.bits);
    hdl_signal_of(reg)->clock = op->region->stages->clock;
    return reg;
}

static const IrExpr *operand(Circuit *c, const Op *op, const IrExpr *e) {
    return circuit_value(c, e, op->stage, op->result.owner);
}

// ---- Loads

// A ROM, for which the IR has no table if a constructor has filled it.
static const IrArray *table_for(Circuit *c, const IrArray *array) {
    IrArray *table = map_get_pointer(&c->tables, array);
    if (!table) {
        table = CLONE(c->arena, IrArray, array->name, IR_TABLE, array->bits, array->count,
                      .values = variable_of_array(array)->initial);
        map_put_pointer(c->arena, &c->tables, array, table);
    }
    return table;
}

static bool may_be_overwritten(const Op *load) {
    int last = load->region->stages->last_of_front;
    EACH (op, load->region->ops)
        if ((*op)->kind == OP_LOAD && (*op)->memory == load->memory && (*op)->stage > last)
            return load->stage < last;
    return false;
}

// While the front waits, the passes behind it go on using the port.
static const IrExpr *held(Circuit *c, const Op *load, const IrExpr *value) {
    const IrExpr *is_fresh = hdl_register(module_of(c, load), "is_fresh", 1),
                 *copy = new_register(c, load, "_held");
    value = ir_select(c->arena, is_fresh, value, copy);
    hdl_update(is_fresh, NULL, load->region->stages->fires[load->stage], (Span){0});
    hdl_update(copy, NULL, value, (Span){0});
    return value;
}

static const IrExpr *loaded(Circuit *c, const Op *op) {
    const JvVariable *v = op->memory->variable;
    const IrExpr *address = operand(c, op, op->address), *enable = circuit_enable(c, op);
    if (is_read_only(v)) {
        const IrExpr *reg = new_register(c, op, "_read");
        hdl_update(reg, enable, ir_load(c->arena, table_for(c, &v->array), reg->bits, address),
                   op->result.var.span);
        return reg;
    }
    Ram *ram = circuit_ram(c, op->memory);
    bool is_crossing = op->memory->is_fast && !region_is_fast(op->region);
    PUSH(c->arena, ram->reads,
         (Use){circuit_is_due(c, op), circuit_slow_enable(c, is_crossing, enable), address,
               .span = op->result.var.span});
    const IrExpr *bank = hdl_register(module_of(c, op), "bank", address->bits);
    hdl_signal_of(bank)->clock = op->region->stages->clock;
    hdl_update(bank, enable, address, (Span){0});
    const IrExpr *value = circuit_bank_output(c, op->memory, ram->outputs, bank);
    return may_be_overwritten(op) ? held(c, op, value) : value;
}

// ---- Values

// What an operation gives, in the first stage that has it.
static const IrExpr *fresh_value(Circuit *c, Op *op) {
    const Ports *ports = op->region->core->ports;
    if (op->signal)
        return op->signal;
    switch (op->kind) {
    case OP_ENTRY: return circuit_home(c, op->home);
    case OP_LOAD: return op->signal = loaded(c, op);
    case OP_STATE: return op->signal = new_register(c, op, "");
    case OP_READ: return ports->input;
    case OP_MORE:
    case OP_DROP: return opposite_of(c, ports->input_ended);
    default: break;
    }
    op->signal = circuit_value(c, op->value, op->is_inner ? -1 : op->stage, op->result.owner);
    if (op->is_guard) {
        op->signal = hdl_wire(module_of(c, op), op->result.name, 1, op->signal);
        hdl_signal_of(op->signal)->is_control = true;
        hdl_signal_of(op->signal)->port_name = "guard";
    } else if (op->is_argument) {
        op->signal = hdl_wire(module_of(c, op), text_join(c->arena, op->result.name, "_argument"),
                              op->signal->bits, op->signal);
        hdl_signal_of(op->signal)->is_opaque = true;
        hdl_signal_of(op->signal)->port_name = op->result.name;
    } else if (op->nesting == MOST_NESTING) {
        op->signal = hdl_wire(module_of(c, op), "term", op->signal->bits, op->signal);
    }
    return op->signal;
}

static const IrExpr *port_for(Circuit *c, Op *op, const IrExpr *value) {
    if (value->op == IR_VAR || value->op == IR_CONST)
        return value;
    if (!op->port) {
        const char *name = op->result.name ? op->result.name : "result";
        op->port =
            hdl_wire(module_of(c, op), text_join(c->arena, name, "_now"), value->bits, value);
        hdl_signal_of(op->port)->port_name = name;
        hdl_signal_of(op->port)->var.span = op->result.var.span;
    }
    return op->port;
}

// With a pass in every stage, all registers can share an enable.
static const IrExpr *moves_on(const Region *region, int stage) {
    const Stages *stages = region->stages;
    if (!region->is_pipelined || region->interval > 1)
        return stages->fires[stage];
    return stage < stages->last_of_front ? stages->front_goes : stages->go;
}

static void add_register(Circuit *c, Op *op, int first_stage) {
    size_t count = op->registers.count;
    if (!count && op->kind == OP_WIRE && op->commit) {
        PUSH(c->arena, op->registers, circuit_home(c, op->commit->home));
        return;
    }
    const IrExpr *reg = new_register(
        c, op, count || !op->is_step ? arena_printf(c->arena, "_d%zu", count + !op->is_step) : "");
    hdl_update(reg, moves_on(op->region, first_stage + (int)count * op->region->interval),
               count ? LAST(op->registers) : fresh_value(c, op),
               count ? (Span){0} : op->result.var.span);
    hdl_signal_of(reg)->port_name = op->is_guard ? "guard" : op->result.name;
    hdl_signal_of(reg)->is_control = op->is_guard;
    PUSH(c->arena, op->registers, reg);
}

static const IrExpr *value_in_stage(Circuit *c, Op *op, int stage, const Instance *user) {
    if (op->kind == OP_STEP)
        return circuit_value(c, op->value, stage, user);
    int first = op->kind != OP_ENTRY ? op->stage + (op->kind == OP_LOAD)
                : op->commit         ? op->commit->stage
                                     : stage;
    if (stage <= first)
        return user == op->result.owner ? fresh_value(c, op) : port_for(c, op, fresh_value(c, op));
    size_t index = (size_t)((stage - first - 1) / op->region->interval);
    while (op->registers.count <= index)
        add_register(c, op, first);
    return op->registers.items[index];
}

const IrExpr *circuit_value(Circuit *c, const IrExpr *e, int stage, const Instance *user) {
    const IrExpr *operands[3] = {0};
    if (e->op == IR_VAR)
        return value_in_stage(c, op_of(e), stage, user);
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        operands[i] = circuit_value(c, e->operands[i], stage, user);
    return e->op == IR_LOAD ? ir_load(c->arena, table_for(c, e->array), e->bits, operands[0])
                            : ir_rebuild(c->arena, e, operands);
}

// ---- Effects

static void run_task(Circuit *c, const Op *task) {
    const IrExpr **fires = task->region->stages->fires + task->stage;
    const IrExpr *iterates = hdl_wire(module_of(c, task), "task_runs", 1,
                                      circuit_any(c, 1, (Values){fires + 1, (size_t)task->clocks}));
    hdl_signal_of(iterates)->is_control = true;
    EACH (part, task->parts) {
        if (!(*part)->is_live)
            continue;
        const IrExpr *reg = fresh_value(c, *part),
                     *next = circuit_value(c, (*part)->next, -1, task->result.owner);
        hdl_update(reg, fires[0], operand(c, task, (*part)->value), task->result.var.span);
        if (next != reg)
            hdl_update(reg, iterates, next, task->result.var.span);
    }
}

static void print(Circuit *c, const Op *op) {
    HdlPrint print = {op->region->stages->clock, circuit_enable(c, op)};
    Writer format = writer_in_memory(c->arena);
    for (const char *at = op->print->text; *at; at++) {
        if (*at != '%' || *++at == '%') {
            if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
                write_format(&format, "\\%03o", (unsigned char)*at);
            else
                write_text(&format, *at == '%' ? text_of("%%") : (Text){at, 1});
            continue;
        }
        size_t index = print.arguments.count;
        const Type *type = variable_of(op->print->function.parameters.items[index])->type;
        write_string(&format, *at == 'd' ? "%0d" : *at == 'x' ? "%h" : "%f");
        PUSH(c->arena, print.arguments,
             (HdlArgument){operand(c, op, ir_var(c->arena, &op->parts.items[index]->result.var)),
                           type->is_signed && *at != 'x', *at == 'f' ? type->fraction : 0});
    }
    print.format = writer_string(&format);
    HdlModule *m = module_of(c, op);
    PUSH(c->arena, m->prints, print);
}

static void write_back(Circuit *c, const Op *op) {
    bool is_fast = op->home ? op->home->is_fast : op->memory->is_fast;
    const IrExpr *enable = circuit_slow_enable(c, is_fast && !region_is_fast(op->region),
                                               circuit_enable(c, op)),
                 *value = operand(c, op, op->value);
    if (op->home) {
        hdl_update(circuit_home(c, op->home), enable, value, op->result.var.span);
        return;
    }
    Ram *ram = circuit_ram(c, op->memory);
    PUSH(c->arena, ram->writes,
         (Use){circuit_is_due(c, op), enable, operand(c, op, op->address), value,
               op->result.var.span});
}

void circuit_execute(Circuit *c, Region *region) {
    EACH (item, region->ops) {
        Op *op = *item;
        switch (op->kind) {
        case OP_WIRE: fresh_value(c, op); break;
        case OP_STEP: circuit_value(c, op->value, op->stage, op->result.owner); break;
        case OP_TASK: run_task(c, op); break;
        case OP_PRINT: print(c, op); break;
        case OP_COMMIT:
        case OP_STORE: write_back(c, op); break;
        default: break;
        }
    }
}
