// What is worked out a bit at a time: division, and the loops of CoreCommon. Each is a round that
// is applied to a state, and is built as plain logic, as a unit that iterates, or as a pipeline.
#include "hdl/hdl.h"
#include "jv/hardware/builder.h"

typedef struct Task Task;
struct Task {
    void (*round)(Builder *b, Task *task);
    int rounds;
    Values state;
    Strings names;
    const IrStmt *statement; // of a loop, with the homes of its state
    VEC(Home *) homes;
};

static void run_rounds(Builder *b, Task *task, int count) {
    for (int i = 0; i < count; i++)
        task->round(b, task);
}

static void iterate(Builder *b, Task *task, int clocks, int rounds_per_clock) {
    Op *unit = op_of(build_op(b, (Op){.kind = OP_TASK, .clocks = clocks}, NULL, 0));
    for (size_t i = 0; i < task->state.count; i++) {
        const IrExpr **value = &task->state.items[i];
        *value = build_op(b, (Op){.kind = OP_STATE, .value = *value}, task->names.items[i],
                          (*value)->bits);
        PUSH(b->arena, unit->parts, op_of(*value));
        PUSH(b->arena, op_of(*value)->parts, unit);
    }
    b->is_in_task = true;
    run_rounds(b, task, rounds_per_clock);
    b->is_in_task = false;
    for (size_t i = 0; i < task->state.count; i++) {
        unit->parts.items[i]->next = task->state.items[i];
        task->state.items[i] = ir_var(b->arena, &unit->parts.items[i]->result.var);
    }
}

static void register_state(Builder *b, Task *task) {
    for (size_t i = 0; i < task->state.count; i++)
        task->state.items[i] = build_step(b, task->names.items[i], task->state.items[i]);
}

// `listed` is its line in CoreFunctions.lst. One of those clocks takes the operands in.
static void run_task(Builder *b, Task *task, int listed) {
    if (listed == TASK_NONE || listed == 1) {
        run_rounds(b, task, task->rounds);
        return;
    }
    b->path.region->has_task = true;
    int per_clock = listed == TASK_AUTO ? 1 : (task->rounds + listed - 2) / (listed - 1),
        clocks = task->rounds / per_clock;
    run_rounds(b, task, task->rounds % per_clock);
    if (!(b->loop && b->loop->clocks_per && b->loop->clocks_per <= clocks)) {
        iterate(b, task, clocks, per_clock);
        return;
    }
    register_state(b, task);
    for (int i = 0; i < clocks; i++) {
        run_rounds(b, task, per_clock);
        register_state(b, task);
    }
}

static void add_state(Builder *b, Task *task, const char *name, const IrExpr *value) {
    PUSH(b->arena, task->names, name);
    PUSH(b->arena, task->state, build_wire(b, NULL, value));
}

// ---- Division

static HdlDivision division_in(const Task *task) {
    return (HdlDivision){task->state.items[0], task->state.items[1], task->state.items[2]};
}

static void divide_round(Builder *b, Task *task) {
    HdlDivision next = hdl_division_step(b->arena, division_in(task));
    task->state.items[0] = build_wire(b, NULL, next.rest);
    task->state.items[1] = build_wire(b, NULL, next.quotient);
}

static const IrExpr *magnitude(Builder *b, const IrExpr *value, bool is_signed) {
    Range range = jv_range_of(value);
    Interval bounds = range_signed_bounds(range);
    uint64_t most = is_signed ? (uint64_t)MAX((Wide)bounds.high, -(Wide)bounds.low)
                              : range_unsigned_greatest(range, value->bits);
    return ir_resize(b->arena, hdl_magnitude(b->arena, value, is_signed && bounds.low < 0),
                     bits_needed(most), false);
}

const IrExpr *build_division(Builder *b, IrOp op, const IrExpr *dividend, const IrExpr *divisor) {
    bool is_signed = op == IR_SDIV || op == IR_SREM, is_common = b->frame->routine->is_common;
    dividend = build_wire(b, NULL, dividend);
    divisor = build_wire(b, NULL, divisor);
    const IrExpr *top = magnitude(b, dividend, is_signed),
                 *bottom = magnitude(b, divisor, is_signed),
                 *rest = ir_const(b->arena, bottom->bits, 0);
    if (is_common) { // its one division has a quotient of 32 bits
        rest = ir_slice(b->arena, dividend, 32, bottom->bits);
        top = ir_resize(b->arena, dividend, 32, false);
    }
    Task task = {divide_round, top->bits};
    add_state(b, &task, "divide_rest", rest);
    add_state(b, &task, "divide_quotient", top);
    add_state(b, &task, "divisor", bottom);
    run_task(b, &task, is_common ? b->common_clocks : b->g->program->divide_clocks);
    return build_wire(b, NULL,
                      hdl_division_result(b->arena, op, dividend, divisor, division_in(&task)));
}

// ---- Loops of CoreCommon: each is counted, with no branch, and its body ignores the counter

static void set_homes(Builder *b, const Task *task) {
    for (size_t i = 0; i < task->homes.count; i++)
        build_set(b, task->homes.items[i], task->state.items[i]);
}

static void loop_round(Builder *b, Task *task) {
    const IrBody *body = &task->statement->body;
    set_homes(b, task);
    build_statements(b, body, 1, body->count - 1);
    for (size_t i = 0; i < task->homes.count; i++)
        task->state.items[i] = build_get(b, task->homes.items[i]);
}

static void add_variables(Builder *b, Task *task, const IrVars *variables) {
    EACH (variable, *variables) {
        if (variable_of(*variable)->role != ROLE_LOCAL)
            continue;
        Home *home = graph_home(b->g, variable_of(*variable), 0);
        PUSH(b->arena, task->homes, home);
        add_state(b, task,
                  arena_printf(b->arena, "%s_%s", b->frame->routine->function.name, home->name),
                  build_get(b, home));
    }
}

void build_common_loop(Builder *b, const IrStmt *statement, const Loop *loop) {
    Task task = {loop_round, .statement = statement};
    Home *counter = graph_home(b->g, loop->counter, 0);
    while (ir_is_const(build_value(b, statement->body.items[0].value), 0))
        build_set(b, counter, ir_const(b->arena, loop->counter->var.bits, (uint64_t)++task.rounds));
    add_variables(b, &task, &b->frame->routine->function.parameters);
    add_variables(b, &task, &b->frame->routine->function.locals);
    run_task(b, &task, b->common_clocks);
    set_homes(b, &task);
}
