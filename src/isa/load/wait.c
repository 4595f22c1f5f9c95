// Lowers `wait until` to a loop. Each turn moves the clock on to the next alarm, or to the cycle
// at which the condition may change by itself.
#include "isa/load/alarms.h"

enum {
    TURNS_PER_STEP_BITS = 8,
    IDLE_TURNS = 1000000, // in a row that change nothing, after which no later one is taken to
};

static const IrFault endless_wait = {"endless_wait",
                                     "the machine waits, and no alarm is set that could wake it"};
static const IrFault futile_wait = {
    "endless_wait", "the machine waits, and a million alarms have done nothing toward waking it"};

typedef struct {
    Lowering *l;
    Span span;
    const IrVar *turns, *idle_turns;
    IrBody condition, alarms;
    IrBody setup; // goes before the loop
} Wait;

static const IrExpr *equals(Arena *arena, const IrVar *var, uint64_t value) {
    return ir_binary(arena, IR_EQ, ir_var(arena, var), ir_const(arena, var->bits, value));
}

static void emit_arm_if(Lowering *l, const IrExpr *test, Arm *arm) {
    emit_statement(l, (IrStmt){IR_IF, .is_rare = true, .value = test, .body = arm_close(l, arm)});
}

// Time will not wake the machine, but input may, if it has looked for some.
static void await_input_or(const Wait *w, const IrFault *fault) {
    Lowering *l = w->l;
    const IrVar *has_come = ir_add_local(l->arena, l->function, "input", 1);
    emit_statement(l,
                   (IrStmt){IR_HOST, .span = w->span, .var = has_come, .service = IR_AWAIT_INPUT});
    emit_if(l, equals(l->arena, has_come, 0), (IrStmt){IR_FAULT, .span = w->span, .fault = fault});
}

// A local that starts with the register's value.
static const IrVar *add_copy(Wait *w, const IrVar *var) {
    Arena *arena = w->l->arena;
    const IrVar *copy = ir_add_local(arena, w->l->function, "before", var->bits);
    ir_append(arena, &w->setup, (IrStmt){IR_ASSIGN, .var = copy, .value = ir_var(arena, var)});
    return copy;
}

static void count_idle_turn(Wait *w, IrVars inputs) {
    Lowering *l = w->l;
    Arena *arena = l->arena;
    emit_increment(l, w->idle_turns);
    EACH (input, inputs) {
        const IrVar *copy = add_copy(w, *input);
        Arm arm;
        arm_open(l, &arm);
        emit_assignment(l, copy, ir_var(arena, *input));
        emit_assignment(l, w->idle_turns, ir_const(arena, w->idle_turns->bits, 0));
        emit_arm_if(l, ir_binary(arena, IR_NE, ir_var(arena, copy), ir_var(arena, *input)), &arm);
    }
}

// An alarm that has stood still all the while is far off, and is worth waiting for.
static void give_up_if_idle(Wait *w) {
    Lowering *l = w->l;
    Arena *arena = l->arena;
    Arm at_start, at_end, in_vain;
    const IrExpr *have_all_rung = ir_const(arena, 1, 1);
    arm_open(l, &at_start);
    EACH (alarm, l->loader->alarms) {
        const IrVar *copy = add_copy(w, alarm->time);
        const IrExpr *time = ir_var(arena, alarm->time);
        const IrExpr *has_moved = ir_binary(arena, IR_NE, time, ir_var(arena, copy));
        have_all_rung =
            ir_binary(arena, IR_AND, have_all_rung,
                      ir_binary(arena, IR_OR, has_moved, equals(arena, alarm->time, NEVER)));
        emit_assignment(l, copy, time);
    }
    emit_arm_if(l, equals(arena, w->idle_turns, 1), &at_start);
    arm_open(l, &at_end);
    emit_assignment(l, w->idle_turns, ir_const(arena, w->idle_turns->bits, 0));
    arm_open(l, &in_vain);
    await_input_or(w, &futile_wait);
    emit_arm_if(l, have_all_rung, &in_vain);
    emit_arm_if(l, equals(arena, w->idle_turns, IDLE_TURNS), &at_end);
}

static void ring_alarms(Wait *w, const IrExpr *deadline) {
    Lowering *l = w->l;
    Arm arm;
    arm_open(l, &arm);
    ring_all_due(l, &w->alarms);
    Dependence dependence = find_dependence(l, &w->condition, &w->alarms);
    if (!dependence.is_open) {
        count_idle_turn(w, dependence.inputs);
        give_up_if_idle(w);
    }
    const IrExpr *is_due = ir_binary(l->arena, IR_ULE, deadline, clock_now(l));
    emit_statement(l, (IrStmt){IR_IF, .value = is_due, .body = arm_close(l, &arm)});
}

// Emits the test that leaves the loop, and gives the cycle at which it may first turn out
// otherwise.
static const IrExpr *test_condition(Wait *w, const Node *node, int label) {
    Lowering *l = w->l;
    Arena *arena = l->arena;
    Arm arm;
    arm_open(l, &arm);
    const IrExpr *is_over = test_value(l, lower_read(l, node)), *never = ir_const(arena, 64, NEVER);
    if (is_over)
        emit_if(l, is_over, (IrStmt){IR_BREAK, .label = label});
    w->condition = arm_close(l, &arm);
    const IrVar *spare = ir_add_local(arena, l->function, "spare", 64);
    emit_assignment(l, spare, never);
    if (!emit_timed(l, &w->condition, spare))
        return never;
    const IrExpr *soonest = ir_binary(arena, IR_ADD, clock_now(l), ir_const(arena, 64, 1));
    const IrExpr *room = ir_unary(arena, IR_NOT, soonest);
    return keep_expr(
        l, ir_binary(arena, IR_ADD, soonest, earlier_of(arena, ir_var(arena, spare), room)));
}

static void sleep_until(Wait *w, const IrExpr *change) {
    Lowering *l = w->l;
    Arena *arena = l->arena;
    const Machine *machine = l->loader->machine;
    const IrExpr *deadline = machine->deadline ? ir_var(arena, &machine->deadline->var) : NULL;
    const IrExpr *time = keep_expr(l, deadline ? earlier_of(arena, deadline, change) : change);
    IrStmt choice = {IR_IF, .value = ir_binary(arena, IR_EQ, time, ir_const(arena, 64, NEVER))};
    Arm arm;
    arm_open(l, &arm);
    await_input_or(w, &endless_wait);
    choice.body = arm_close(l, &arm);
    arm_open(l, &arm);
    emit_assignment(l, &machine->clock->var, later_of(arena, clock_now(l), time));
    if (deadline)
        ring_alarms(w, deadline);
    choice.otherwise = arm_close(l, &arm);
    emit_statement(l, choice);
}

void lower_wait(Lowering *l, const Node *node) {
    if (!l->has_addresses) {
        lowering_error(l, node->span, "only an instruction can wait");
        return;
    }
    Wait w = {l, node->span, add_counter(l, TURNS_PER_STEP_BITS)};
    w.idle_turns = add_counter(l, 32);
    IrStmt loop = {IR_LOOP, .span = node->span, .label = l->function->label_count++};
    Arm arm;
    arm_open(l, &arm);
    sleep_until(&w, test_condition(&w, node->parts[0], loop.label));
    emit_increment(l, w.turns);
    const IrVar *unused = ir_add_local(l->arena, l->function, "step", 1);
    emit_if(l, equals(l->arena, w.turns, 0),
            (IrStmt){IR_HOST, .span = node->span, .var = unused, .service = IR_TAKE_STEP});
    loop.body = arm_close(l, &arm);
    EACH (statement, w.setup)
        emit_statement(l, *statement);
    emit_statement(l, loop);
    l->has_extra_cycles = true;
    map_put(l->arena, &l->loader->raised_faults, text_of(endless_wait.name), &endless_wait);
}
