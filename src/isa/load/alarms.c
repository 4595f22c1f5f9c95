// Time: the clock, alarms and `wait`. All of it is lowered to plain semantics. An alarm
// is a register with the cycle at which it rings, and `deadline` holds the earliest.
#include "isa/load/lower.h"

// Within one instruction, which neither a step limit nor Ctrl-C could end.
enum { MAX_ALARMS_IN_A_ROW = 1000000 };

static const uint64_t NEVER = UINT64_MAX;

static const IrFault endless_wait = {"endless_wait",
                                     "the machine waits, and no alarm is set that could wake it"};
static const IrFault futile_wait = {"endless_wait",
                                    "the machine waits, and a million alarms have not woken it"};

static const IrFault alarm_overrun = {"alarm_overrun",
                                      "over a million alarms are due before one instruction"};

static Register *add_time_register(Loader *loader, const char *name, bool is_alarm) {
    return add_register(
        loader, (Register){{.bits = 64, .initial = NEVER}, .is_hidden = true, .is_alarm = is_alarm},
        name);
}

void build_alarm(Parser *p, Declaration *declaration) {
    Loader *loader = p->loader;
    take_token(p);
    const Node *body = parse_block(p);
    if (p->has_failed)
        return;
    if (!loader->machine->deadline)
        loader->machine->deadline = add_time_register(loader, "deadline", false);
    Symbol *symbol = symbol_of(loader, declaration);
    symbol->kind = SYMBOL_REGISTER;
    symbol->reg = add_time_register(loader, symbol->name, true);
    PUSH(p->arena, loader->alarms, (Alarm){&symbol->reg->var, body});
    loader->machine->reads_clock = true;
}

static const IrVar *clock_var(const Lowering *l) {
    return &l->loader->machine->clock->var;
}

bool lower_time_name(Lowering *l, const Node *node, Value *value) {
    if (token_is(node->token, "never")) {
        *value = number_value(NEVER, node->span);
    } else if (!token_is(node->token, "now")) {
        return false;
    } else if (l->is_pure || !l->loader->machine->clock) {
        *value = lowering_error(l, node->span, "`now` is known only while the machine runs");
    } else {
        l->loader->machine->reads_clock = true;
        const IrExpr *now = l->alarm_time ? l->alarm_time : ir_var(l->arena, clock_var(l));
        *value = expr_value(now, false, node->span);
    }
    return true;
}

static void assign(Lowering *l, const IrVar *var, const IrExpr *e) {
    emit_statement(l, (IrStmt){IR_ASSIGN, .var = var, .value = e});
}

static const IrExpr *later_of(Arena *arena, const IrExpr *a, const IrExpr *b) {
    return ir_select(arena, ir_binary(arena, IR_ULT, a, b), b, a);
}

static void update_deadline(Lowering *l) {
    const IrVar *var = &l->loader->machine->deadline->var;
    const IrExpr *deadline = ir_var(l->arena, var);
    EACH (alarm, l->loader->alarms) {
        const IrExpr *time = ir_var(l->arena, alarm->time);
        const IrExpr *is_earlier = ir_binary(l->arena, IR_ULT, time, deadline);
        bool is_first = alarm == l->loader->alarms.items;
        assign(l, var, is_first ? time : ir_select(l->arena, is_earlier, time, deadline));
    }
}

void set_alarm(Lowering *l, const IrVar *alarm, const IrExpr *time) {
    Arena *arena = l->arena;
    if (!l->alarm_time) {
        assign(l, alarm, time);
        update_deadline(l);
        return;
    }
    // Time must pass between an alarm and the one that it sets, or they might ring for ever.
    const IrExpr *soonest = ir_binary(arena, IR_ADD, l->alarm_time, ir_const(arena, 64, 1));
    assign(l, alarm, later_of(arena, keep_expr(l, time), soonest));
}

static void emit_if(Lowering *l, const IrExpr *test, IrStmt statement) {
    IrBody body = {0};
    ir_append(l->arena, &body, statement);
    emit_statement(l, (IrStmt){IR_IF, .value = test, .body = body});
}

static void ring_earliest(Lowering *l) {
    Arena *arena = l->arena;
    bool has_addresses = l->has_addresses;
    l->has_addresses = false;
    l->alarm_time = keep_expr(l, ir_var(arena, &l->loader->machine->deadline->var));
    EACH (alarm, l->loader->alarms) {
        Arm arm;
        arm_open(l, &arm);
        assign(l, alarm->time, ir_const(arena, 64, NEVER));
        expand_body(l, alarm->body, NULL);
        const IrExpr *is_due = ir_binary(arena, IR_EQ, ir_var(arena, alarm->time), l->alarm_time);
        emit_statement(l, (IrStmt){IR_IF, .value = is_due, .body = arm_close(l, &arm)});
    }
    l->alarm_time = NULL;
    l->has_addresses = has_addresses;
    update_deadline(l);
}

static const IrVar *add_counter(Lowering *l) {
    const IrVar *counter = ir_add_local(l->arena, l->function, "alarms", 32);
    assign(l, counter, ir_const(l->arena, counter->bits, 0));
    return counter;
}

// Counts an alarm, and does `otherwise` once there have been too many.
static void count_alarm(Lowering *l, const IrVar *counter, IrBody otherwise) {
    Arena *arena = l->arena;
    const IrExpr *count = ir_var(arena, counter);
    const IrExpr *is_over =
        ir_binary(arena, IR_EQ, count, ir_const(arena, counter->bits, MAX_ALARMS_IN_A_ROW));
    emit_statement(l, (IrStmt){IR_IF, .is_rare = true, .value = is_over, .body = otherwise});
    assign(l, counter, ir_binary(arena, IR_ADD, count, ir_const(arena, counter->bits, 1)));
}

// Rings, in the order of their times, the alarms that are due. There is at least one.
static void ring_all_due(Lowering *l) {
    Arena *arena = l->arena;
    const IrExpr *now = keep_expr(l, ir_var(arena, clock_var(l)));
    const IrExpr *deadline = ir_var(arena, &l->loader->machine->deadline->var);
    const IrVar *counter = add_counter(l);
    IrStmt loop = {IR_LOOP, .label = l->function->label_count++};
    IrBody give_up = {0};
    ir_append(arena, &give_up, (IrStmt){IR_FAULT, .fault = &alarm_overrun});
    Arm arm;
    arm_open(l, &arm);
    ring_earliest(l);
    emit_if(l, ir_binary(arena, IR_ULT, now, deadline), (IrStmt){IR_BREAK, .label = loop.label});
    count_alarm(l, counter, give_up);
    loop.body = arm_close(l, &arm);
    emit_statement(l, loop);
}

void lower_due_alarms(Lowering *l) {
    if (!l->loader->machine->deadline)
        return;
    Arm arm;
    arm_open(l, &arm);
    ring_all_due(l);
    const IrExpr *is_due =
        ir_binary(l->arena, IR_ULE, ir_var(l->arena, &l->loader->machine->deadline->var),
                  ir_var(l->arena, clock_var(l)));
    emit_statement(l,
                   (IrStmt){IR_IF, .is_rare = true, .value = is_due, .body = arm_close(l, &arm)});
}

// Alarms will not wake the machine, but input may, if it has looked for some.
static void await_input_or(Lowering *l, const IrFault *fault, Span span) {
    const IrVar *has_come = ir_add_local(l->arena, l->function, "input", 1);
    emit_statement(l, (IrStmt){IR_HOST, .span = span, .var = has_come, .service = IR_AWAIT_INPUT});
    emit_if(l, ir_unary(l->arena, IR_NOT, ir_var(l->arena, has_come)),
            (IrStmt){IR_FAULT, .span = span, .fault = fault});
}

static void sleep_until_alarm(Lowering *l, const IrVar *counter, Span span) {
    Arena *arena = l->arena;
    const IrExpr *deadline = ir_var(arena, &l->loader->machine->deadline->var);
    IrStmt choice = {IR_IF, .value = ir_binary(arena, IR_EQ, deadline, ir_const(arena, 64, NEVER))};
    Arm arm, give_up;
    arm_open(l, &arm);
    await_input_or(l, &endless_wait, span);
    choice.body = arm_close(l, &arm);
    arm_open(l, &arm);
    arm_open(l, &give_up);
    await_input_or(l, &futile_wait, span);
    assign(l, counter, ir_const(arena, counter->bits, 0));
    count_alarm(l, counter, arm_close(l, &give_up));
    assign(l, clock_var(l), later_of(arena, ir_var(arena, clock_var(l)), deadline));
    ring_all_due(l);
    choice.otherwise = arm_close(l, &arm);
    emit_statement(l, choice);
}

void lower_wait(Lowering *l, const Node *node) {
    if (!l->has_addresses) {
        lowering_error(l, node->span, "only an instruction can wait");
        return;
    }
    const IrVar *counter = add_counter(l);
    IrStmt loop = {IR_LOOP, .span = node->span, .label = l->function->label_count++};
    Arm arm;
    arm_open(l, &arm);
    const IrExpr *is_over = test_value(l, lower_read(l, node->parts[0]));
    if (is_over)
        emit_if(l, is_over, (IrStmt){IR_BREAK, .label = loop.label});
    if (l->loader->machine->deadline)
        sleep_until_alarm(l, counter, node->span);
    else
        await_input_or(l, &endless_wait, node->span);
    loop.body = arm_close(l, &arm);
    emit_statement(l, loop);
    l->has_extra_cycles = true;
    map_put(l->arena, &l->loader->raised_faults, text_of(endless_wait.name), &endless_wait);
}
