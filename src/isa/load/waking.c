// Works out what can end a `wait`: which registers, and which cycle of the clock.
#include "isa/load/alarms.h"

typedef struct {
    const Lowering *l;
    Dependence found;
    bool *is_input, *holds_time; // of each register; of each local
    bool loads, stores;
} Survey;

static bool is_time(const Machine *machine, const IrVar *var) {
    const Register *reg = var->storage == IR_GLOBAL ? machine->registers.items[var->index] : NULL;
    return reg && (reg->is_alarm || reg == machine->clock || reg == machine->deadline);
}

// Returns whether the variable holds a time.
static bool survey_variable(Survey *s, const IrVar *var) {
    if (var->storage != IR_GLOBAL)
        return var->storage == IR_LOCAL && s->holds_time[var->index];
    if (is_time(s->l->loader->machine, var))
        return true;
    if (!s->is_input[var->index])
        PUSH(s->l->arena, s->found.inputs, var);
    s->is_input[var->index] = true;
    return false;
}

// Likewise. A register that only feeds itself, as a count of ticks does, is no input.
static bool survey_expr(Survey *s, const IrExpr *e, const IrVar *target) {
    if (e->op == IR_VAR)
        return (e->var != target || target->storage == IR_LOCAL) && survey_variable(s, e->var);
    s->loads |= e->op == IR_LOAD && e->array->kind != IR_TABLE;
    bool has_time = false;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        has_time |= survey_expr(s, e->operands[i], target);
        s->found.is_open |= has_time && e->op == IR_SELECT && i == 0;
    }
    if (e->op == IR_LOAD && e->array->kind == IR_REGISTERS)
        for (uint64_t i = 0; i < e->array->count; i++)
            if (e->array->variables[i])
                survey_variable(s, e->array->variables[i]);
    return has_time;
}

static void survey_body(Survey *s, const IrBody *body) {
    EACH (statement, *body) {
        const IrVar *target = statement->var;
        if (target && target->storage == IR_GLOBAL && is_time(s->l->loader->machine, target))
            continue; // an alarm's new time has been worked out in a local
        bool has_time = statement->value && survey_expr(s, statement->value, target);
        if (statement->kind == IR_STORE) {
            s->stores = true;
            has_time |= survey_expr(s, statement->subscript, NULL);
        }
        if (target && target->storage == IR_LOCAL)
            s->holds_time[target->index] |= has_time;
        else
            s->found.is_open |= has_time;
        if (ir_has_bodies(statement)) {
            survey_body(s, &statement->body);
            survey_body(s, &statement->otherwise);
        }
    }
}

Dependence find_dependence(const Lowering *l, const IrBody *condition, const IrBody *alarms) {
    Survey s = {l, .is_input = NEW_ARRAY(l->arena, bool, l->loader->machine->registers.count),
                .holds_time = NEW_ARRAY(l->arena, bool, l->function->locals.count)};
    survey_body(&s, condition);
    survey_body(&s, alarms);
    s.found.is_open |= s.loads && s.stores;
    return s.found;
}

typedef struct {
    Lowering *l;
    const IrVar *spare;
    bool *ticks; // of each local
    bool reads_clock;
} Timing;

static void limit_spare(Timing *t, const IrExpr *cycles) {
    Arena *arena = t->l->arena;
    t->reads_clock = true;
    emit_assignment(
        t->l, t->spare,
        earlier_of(arena, ir_resize(arena, cycles, 64, false), ir_var(arena, t->spare)));
}

static void stop_before(Timing *t, const IrExpr *ticking, const IrExpr *value) {
    Arena *arena = t->l->arena;
    limit_spare(t, ir_unary(arena, IR_NOT, ir_binary(arena, IR_SUB, ticking, value)));
}

// A comparison can change where its sides meet or part, and where the one that ticks wraps.
static void time_comparison(Timing *t, IrOp op, const IrExpr *ticking, const IrExpr *other) {
    Arena *arena = t->l->arena;
    int bits = ticking->bits;
    bool is_signed = op == IR_SLT || op == IR_SLE;
    stop_before(t, ticking, other);
    stop_before(t, ticking, ir_binary(arena, IR_ADD, other, ir_const(arena, bits, 1)));
    stop_before(t, ticking, ir_const(arena, bits, (uint64_t)is_signed << (bits - 1)));
}

static void take_each_cycle(Timing *t) {
    limit_spare(t, ir_const(t->l->arena, 64, 0));
}

// Returns whether `e` ticks: it grows by one with each cycle.
static bool time_expr(Timing *t, const IrExpr *e) {
    if (e->op == IR_VAR)
        return e->var == &t->l->loader->machine->clock->var ||
               (e->var->storage == IR_LOCAL && t->ticks[e->var->index]);
    unsigned ticking = 0; // a bit for each operand
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        ticking |= (unsigned)time_expr(t, e->operands[i]) << i;
    bool is_one = ticking == 1 || ticking == 2;
    if ((e->op == IR_ADD && is_one) || ((e->op == IR_SUB || e->op == IR_TRUNC) && ticking == 1))
        return true;
    if (is_one && e->op >= IR_EQ && e->op <= IR_SLE)
        time_comparison(t, e->op, e->operands[ticking - 1], e->operands[2 - ticking]);
    else if (ticking)
        take_each_cycle(t);
    return false;
}

static void emit_timed_body(Timing *t, const IrBody *body);

static IrBody timed_arm(Timing *t, const IrBody *body) {
    Arm arm;
    arm_open(t->l, &arm);
    emit_timed_body(t, body);
    return arm_close(t->l, &arm);
}

static void emit_timed_body(Timing *t, const IrBody *body) {
    EACH (original, *body) {
        IrStmt s = *original;
        bool ticks = s.value && time_expr(t, s.value);
        if (s.kind == IR_ASSIGN && s.var->storage == IR_LOCAL)
            t->ticks[s.var->index] |= ticks;
        else if (ticks || (s.kind == IR_STORE && time_expr(t, s.subscript)))
            take_each_cycle(t);
        if (ir_has_bodies(&s)) {
            s.body = timed_arm(t, &original->body);
            s.otherwise = timed_arm(t, &original->otherwise);
        }
        emit_statement(t->l, s);
    }
}

bool emit_timed(Lowering *l, const IrBody *condition, const IrVar *spare) {
    Timing t = {l, spare, NEW_ARRAY(l->arena, bool, l->function->locals.count)};
    emit_timed_body(&t, condition);
    return t.reads_clock;
}
