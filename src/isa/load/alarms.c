// The clock and alarms, which are lowered to plain semantics. An alarm is a register with the
// cycle at which it rings, and `deadline` holds the earliest.
#include "isa/load/alarms.h"

// Before one instruction, which neither a step limit nor Ctrl-C could end.
enum { MAX_ALARMS_IN_A_ROW = 1000000 };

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

bool lower_time_name(Lowering *l, const Node *node, Value *value) {
    if (token_is(node->token, "never")) {
        *value = number_value(NEVER, node->span);
    } else if (!token_is(node->token, "now")) {
        return false;
    } else if (l->is_pure || !l->loader->machine->clock) {
        *value = lowering_error(l, node->span, "`now` is known only while the machine runs");
    } else {
        l->loader->machine->reads_clock = true;
        const IrExpr *now = l->alarm_time ? l->alarm_time : clock_now(l);
        *value = expr_value(now, false, node->span);
    }
    return true;
}

static void update_deadline(Lowering *l) {
    const IrVar *var = &l->loader->machine->deadline->var;
    const IrExpr *deadline = ir_var(l->arena, var);
    EACH (alarm, l->loader->alarms) {
        const IrExpr *time = ir_var(l->arena, alarm->time);
        bool is_first = alarm == l->loader->alarms.items;
        emit_assignment(l, var, is_first ? time : earlier_of(l->arena, time, deadline));
    }
}

void set_alarm(Lowering *l, const IrVar *alarm, const IrExpr *time) {
    Arena *arena = l->arena;
    if (!l->alarm_time) {
        emit_assignment(l, alarm, time);
        update_deadline(l);
        return;
    }
    // Time must pass between an alarm and the one that it sets, or they might ring for ever.
    const IrExpr *soonest = ir_binary(arena, IR_ADD, l->alarm_time, ir_const(arena, 64, 1));
    emit_assignment(l, alarm, later_of(arena, keep_expr(l, time), soonest));
}

static void ring_earliest(Lowering *l, IrBody *bodies) {
    Arena *arena = l->arena;
    bool has_addresses = l->has_addresses;
    l->has_addresses = false;
    const IrExpr *deadline = ir_var(arena, &l->loader->machine->deadline->var);
    l->alarm_time = keep_expr(l, deadline);
    PUSH(arena, *bodies, (IrStmt){IR_ASSIGN, .var = l->alarm_time->var, .value = deadline});
    EACH (alarm, l->loader->alarms) {
        Arm arm;
        arm_open(l, &arm);
        emit_assignment(l, alarm->time, ir_const(arena, 64, NEVER));
        expand_body(l, alarm->body, NULL);
        const IrExpr *is_due = ir_binary(arena, IR_EQ, ir_var(arena, alarm->time), l->alarm_time);
        IrBody body = arm_close(l, &arm);
        emit_statement(l, (IrStmt){IR_IF, .value = is_due, .body = body});
        PUSH(arena, *bodies, (IrStmt){IR_BLOCK, .body = body});
    }
    l->alarm_time = NULL;
    l->has_addresses = has_addresses;
    update_deadline(l);
}

const IrVar *add_counter(Lowering *l, int bits) {
    const IrVar *counter = ir_add_local(l->arena, l->function, "count", bits);
    emit_assignment(l, counter, ir_const(l->arena, bits, 0));
    return counter;
}

void emit_increment(Lowering *l, const IrVar *counter) {
    const IrExpr *one = ir_const(l->arena, counter->bits, 1);
    emit_assignment(l, counter, ir_binary(l->arena, IR_ADD, ir_var(l->arena, counter), one));
}

void ring_all_due(Lowering *l, IrBody *bodies) {
    Arena *arena = l->arena;
    const IrExpr *now = keep_expr(l, clock_now(l));
    const IrExpr *deadline = ir_var(arena, &l->loader->machine->deadline->var);
    const IrVar *counter = add_counter(l, 32);
    IrStmt loop = {IR_LOOP, .label = l->function->label_count++};
    Arm arm;
    arm_open(l, &arm);
    ring_earliest(l, bodies);
    emit_if(l, ir_binary(arena, IR_ULT, now, deadline), (IrStmt){IR_BREAK, .label = loop.label});
    const IrExpr *most = ir_const(arena, counter->bits, MAX_ALARMS_IN_A_ROW);
    emit_if(l, ir_binary(arena, IR_EQ, ir_var(arena, counter), most),
            (IrStmt){IR_FAULT, .fault = &alarm_overrun});
    emit_increment(l, counter);
    loop.body = arm_close(l, &arm);
    emit_statement(l, loop);
}

const IrFunction *lower_alarms(Loader *loader) {
    if (!loader->machine->deadline)
        return NULL;
    Lowering l;
    lowering_open(&l, loader, "alarms", (Span){0});
    ring_all_due(&l, &(IrBody){0});
    return l.function;
}
