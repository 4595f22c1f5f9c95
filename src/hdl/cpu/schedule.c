// Turns statements into states.
#include "hdl/cpu/builder.h"

static const IrExpr *evaluate_once(Builder *b, const IrExpr *e, Map *done);

static const Signal *local_signal(Builder *b, const IrVar *var) {
    const Signal **local = &b->frame->locals[var->index];
    if (!*local)
        *local = new_temporary(b, var->bits);
    return *local;
}

static const IrExpr *read_variable(Builder *b, const IrVar *var) {
    return var->storage == IR_PARAMETER ? b->frame->arguments[var->index]
           : var->storage == IR_LOCAL   ? local_signal(b, var)->value
                                        : read_register(b, var);
}

static const IrExpr *evaluate_afresh(Builder *b, const IrExpr *e, Map *done) {
    const IrExpr *first = e->operands[0];
    if (e->op == IR_CONST)
        return intern(b, e);
    if (e->op == IR_VAR)
        return read_variable(b, e->var);
    if (e->op == IR_ULT && first->op == IR_ADD && ir_equal(first->operands[0], e->operands[1])) {
        const IrExpr *x = evaluate_once(b, first->operands[0], done);
        return carry_of(b, x, evaluate_once(b, first->operands[1], done));
    }
    const IrExpr *atoms[3] = {0};
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        atoms[i] = evaluate_once(b, e->operands[i], done);
    return e->op == IR_LOAD ? read_array(b, e->array, e->bits, atoms[0])
                            : operate(b, e->op, e->bits, atoms[0], atoms[1], atoms[2]);
}

static const IrExpr *evaluate_once(Builder *b, const IrExpr *e, Map *done) {
    const IrExpr *atom = map_get_pointer(done, e);
    if (!atom) {
        atom = evaluate_afresh(b, e, done);
        map_put_pointer(b->arena, done, e, atom);
    }
    return atom;
}

const IrExpr *compute(Builder *b, const IrExpr *e) {
    return e ? evaluate_once(b, e, &(Map){0}) : NULL;
}

void retire(Builder *b) {
    set_number(b, b->core->retired, 1);
    go_to(b, b->start);
}

static void set_status(Builder *b, const char *stop, const IrExpr *value) {
    Strings *stops = &b->core->stops;
    size_t code = 0;
    while (code < stops->count && strcmp(stops->items[code], stop) != 0)
        code++;
    if (code == stops->count)
        PUSH(b->arena, *stops, stop);
    set_number(b, b->core->stop_code, code);
    if (value)
        set(b, b->core->status, widened(b, value, b->core->status->var.bits, false));
}

static void stop_machine(Builder *b) {
    set_number(b, b->core->stopped, 1);
    set_number(b, b->core->retired, 1);
    go_to(b, b->stop);
}

// The first state of the catches for a fault, or NULL. Faults with the same ones share it.
static CoreState *catcher_of(Builder *b, const char *name) {
    VEC(const IrFunction *) handlers = {0};
    EACH (caught, b->machine->catches)
        if (strcmp(caught->fault, name) == 0)
            PUSH(b->arena, handlers, caught->handler);
    Text key = {(const char *)handlers.items, handlers.count * sizeof *handlers.items};
    CoreState *first = handlers.count ? map_get(&b->catchers, key) : NULL;
    if (first || !handlers.count)
        return first;
    Builder outer = *b;
    b->routine = name;
    b->origin = handlers.items[0]->span;
    b->is_catching = true;
    first = add_state(b);
    map_put(b->arena, &b->catchers, key, first);
    begin_at(b, first);
    const IrExpr *addresses[] = {b->core->here->value, b->next->value, b->next->value};
    EACH (handler, handlers) {
        Threads declined = run_function(b, *handler, addresses, NULL, false);
        retire(b);
        b->threads = declined;
    }
    stop_machine(b);
    b->threads = outer.threads;
    b->routine = outer.routine;
    b->origin = outer.origin;
    b->is_catching = false;
    return first;
}

void raise_fault(Builder *b, const char *name) {
    if (!b->threads.count)
        return;
    CoreState *catcher = b->is_catching ? NULL : catcher_of(b, name);
    set_status(b, name, NULL);
    if (catcher)
        go_to(b, catcher);
    else
        stop_machine(b);
}

static void park(Builder *b, Threads *place) {
    EACH (thread, b->threads)
        PUSH(b->arena, *place, *thread);
    b->threads = (Threads){0};
}

static void assign(Builder *b, const IrVar *var, const IrExpr *value) {
    if (var->storage == IR_LOCAL)
        set(b, local_signal(b, var), value);
    else if (!b->frame->is_dry)
        write_register(b, var, value);
}

static void run_body(Builder *b, const IrBody *body);

static void run_if(Builder *b, const IrStmt *s) {
    Threads others = fork_on(b, compute(b, s->value));
    run_body(b, &s->body);
    Threads taken = b->threads;
    b->threads = others;
    run_body(b, &s->otherwise);
    others = b->threads;
    b->threads = taken;
    join(b, others);
}

static void run_block(Builder *b, const IrStmt *s) {
    CoreState *head = s->kind == IR_LOOP ? start_loop(b) : NULL;
    run_body(b, &s->body);
    if (head)
        go_to(b, head);
    Threads breaks = b->frame->breaks[s->label];
    b->frame->breaks[s->label] = (Threads){0};
    join(b, breaks);
}

static void run_host(Builder *b, const IrStmt *s) {
    const IrExpr *answer =
        b->frame->is_dry || s->service == IR_TAKE_STEP
            ? number(b, s->var ? s->var->bits : 1, 0)
            : ask_host(b, s->service, compute(b, s->value), s->var ? s->var->bits : 0);
    if (s->var)
        assign(b, s->var, answer);
}

static void run_statement(Builder *b, const IrStmt *s) {
    Frame *frame = b->frame;
    switch (s->kind) {
    case IR_ASSIGN:
        if (s->var != &b->machine->clock->var || b->spent)
            assign(b, s->var, compute(b, s->value));
        break;
    case IR_STORE:
        if (!frame->is_dry) {
            const IrExpr *value = compute(b, s->value);
            write_array(b, s->array, compute(b, s->subscript), value);
        }
        break;
    case IR_IF: run_if(b, s); break;
    case IR_BLOCK:
    case IR_LOOP: run_block(b, s); break;
    case IR_BREAK: park(b, &frame->breaks[s->label]); break;
    case IR_RETURN:
        if (s->value && frame->result)
            set(b, frame->result, compute(b, s->value));
        park(b, s->value && !frame->result ? &frame->declined : &frame->returned);
        break;
    case IR_HOST: run_host(b, s); break;
    case IR_HALT:
    case IR_FAULT:
        if (frame->is_dry) {
            park(b, &frame->declined);
        } else if (s->kind == IR_FAULT) {
            raise_fault(b, s->fault->name);
        } else {
            set_status(b, "halt", compute(b, s->value));
            stop_machine(b);
        }
        break;
    case IR_CALL: diag_error(b->diags, b->span, "a call cannot be hardware"); break;
    }
}

static bool is_too_large(Builder *b) {
    size_t count = b->core->states.count;
    if (b->is_too_large || (count - b->first_state <= MAX_ROUTINE_STATES && count <= MAX_STATES))
        return b->is_too_large;
    diag_error(b->diags, b->span,
               "this cannot be hardware: a core has at most %d states, and %d for one instruction; "
               "a `repeat` takes fewer than a `for`",
               MAX_STATES, MAX_ROUTINE_STATES);
    return b->is_too_large = true;
}

static void run_body(Builder *b, const IrBody *body) {
    for (size_t i = 0; i < body->count && b->threads.count; i++) {
        b->span = body->items[i].span.length ? body->items[i].span : b->span;
        if (is_too_large(b)) {
            b->threads = (Threads){0};
            return;
        }
        cut_if_crowded(b);
        run_statement(b, &body->items[i]);
    }
}

Threads run_function(Builder *b, const IrFunction *function, const IrExpr *const *arguments,
                     const Signal *result, bool is_dry) {
    Frame frame = {arguments, NEW_ARRAY(b->arena, const Signal *, function->locals.count),
                   NEW_ARRAY(b->arena, Threads, function->label_count), .result = result,
                   .is_dry = is_dry};
    Frame *outer = b->frame;
    b->frame = &frame;
    b->span = function->span;
    run_body(b, &function->body);
    join(b, frame.returned);
    b->frame = outer;
    return frame.declined;
}
