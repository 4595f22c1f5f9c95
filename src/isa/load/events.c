// What a machine does besides its instructions: events, fetching and stepping on.
#include "isa/load/lower.h"

static const char *const event_names[EVENT_COUNT] = {
    [EVENT_RESET] = "reset",
    [EVENT_ILLEGAL] = "illegal",
    [EVENT_BAD_OPERAND] = "bad_operand",
    [EVENT_END_OF_IMAGE] = "end_of_image",
    [EVENT_STEP] = "step",
};

void build_event(Parser *p, Declaration *declaration) {
    Loader *loader = p->loader;
    const Token *name = peek(p);
    int event = expect_choice(p, event_names, EVENT_COUNT);
    if (event < 0)
        return;
    bool is_member = declaration->is_member;
    if (is_member && event != EVENT_RESET && event != EVENT_STEP)
        fail_at(p, name->span, "a device can handle only `reset` and `step`");
    if (!is_member && loader->event_bodies[event])
        fail_at(p, name->span, "this is handled twice; start with `replace` to change it");
    const Node *body = parse_block(p);
    if (p->has_failed)
        return;
    if (is_member)
        PUSH(p->arena, loader->device_bodies[event], body);
    else
        loader->event_bodies[event] = body;
}

void build_interrupt(Parser *p, Declaration *declaration) {
    Loader *loader = p->loader;
    const char *name = declaration->name ? text_copy(p->arena, take_token(p)->text) : "interrupt";
    Span span = span_since(p, declaration->keyword);
    EACH (other, loader->interrupts)
        if (strcmp(other->fault->name, name) == 0)
            fail_at(p, span, "this is declared twice; name each, as in `interrupt nmi when`");
    if (!loader->machine->pc)
        fail_at(p, span, "an interrupt needs a register that is the `program counter`");
    expect_words(p, "when");
    const Node *condition = parse_expression(p), *body = parse_block(p);
    if (p->has_failed)
        return;
    Lowering l;
    lowering_open(&l, loader, "interrupt", span);
    add_address_parameters(&l);
    // The instruction has not begun, so it is the next one.
    const IrExpr *here = ir_var(l.arena, l.function->parameters.items[PARAMETER_HERE]);
    emit_assignment(&l, &loader->machine->pc->var, here);
    l.has_assigned_pc = true;
    bind_name(&l, text_of("next"), expr_value(here, false, span));
    expand_body(&l, body, l.scope);
    PUSH(p->arena, loader->machine->catches, (Catch){name, l.function});
    PUSH(p->arena, loader->interrupts,
         (Interrupt){CLONE(p->arena, IrFault, name, name, true), condition});
    map_put(p->arena, &loader->raised_faults, text_of(name), name);
}

// A delay slot is not interrupted, since the handler could not return to it.
static void lower_interrupt_test(Lowering *l, const Interrupt *interrupt) {
    const IrExpr *test = test_value(l, lower_read(l, interrupt->condition));
    const Register *pending = l->loader->machine->delay_pending;
    if (!test)
        return;
    if (pending)
        test = ir_binary(l->arena, IR_AND, test,
                         ir_unary(l->arena, IR_NOT, ir_var(l->arena, &pending->var)));
    IrBody raise = {0};
    ir_append(l->arena, &raise, (IrStmt){IR_FAULT, .fault = interrupt->fault});
    emit_statement(l, (IrStmt){IR_IF, .is_rare = true, .value = test, .body = raise});
}

static const IrFunction *lower_event(Loader *loader, Event event) {
    const Node *body = loader->event_bodies[event];
    Lowering l;
    lowering_open(&l, loader, event_names[event], body ? body->span : (Span){0});
    add_address_parameters(&l);
    l.has_assigned_pc = event == EVENT_RESET; // it then holds the entry
    EACH (device_body, loader->device_bodies[event])
        expand_body(&l, *device_body, NULL);
    for (size_t i = 0; event == EVENT_STEP && i < loader->interrupts.count; i++)
        lower_interrupt_test(&l, &loader->interrupts.items[i]);
    if (body)
        expand_body(&l, body, NULL);
    return body || l.function->body.count ? l.function : NULL;
}

static void decline_unless(Lowering *l, const Node *condition) {
    const IrExpr *test = test_value(l, lower_read(l, condition));
    if (test)
        emit_if(l, ir_unary(l->arena, IR_NOT, test),
                (IrStmt){IR_RETURN, .value = ir_const(l->arena, 1, 0)});
}

void build_catch(Parser *p, Declaration *declaration) {
    (void)declaration;
    Strings names = {0};
    Span span = peek(p)->span;
    do
        PUSH(p->arena, names, text_copy(p->arena, expect_name(p, "a fault's name")->text));
    while (accept_words(p, ","));
    const Node *condition = accept_words(p, "when") ? parse_expression(p) : NULL;
    const Node *body = parse_block(p);
    if (p->has_failed)
        return;
    Lowering l;
    lowering_open(&l, p->loader, "catch", span);
    add_address_parameters(&l);
    l.has_assigned_pc = true; // the instruction may have
    if (condition)
        decline_unless(&l, condition);
    expand_body(&l, body, NULL);
    EACH (name, names)
        PUSH(p->arena, p->loader->machine->catches, (Catch){*name, l.function});
}

static void check_catches(Loader *loader) {
    EACH (caught, loader->machine->catches)
        if (!map_get(&loader->raised_faults, text_of(caught->fault)) &&
            strcmp(caught->fault, "bad_address") != 0 &&
            strcmp(caught->fault, "illegal_instruction") != 0 && !loader->diags->errors)
            diag_error(loader->diags, caught->handler->span, "nothing raises the fault `%s`",
                       caught->fault);
}

static const IrExpr *open_address_function(Lowering *l, Loader *loader, const char *name,
                                           Span span) {
    lowering_open(l, loader, name, span);
    return ir_var(l->arena,
                  ir_add_parameter(l->arena, l->function, "address", loader->machine->pc_bits));
}

void build_advance(Parser *p, Declaration *declaration) {
    Machine *machine = p->loader->machine;
    expect_words(p, "(");
    Text name = expect_name(p, "a name for the address")->text;
    expect_words(p, ") =>");
    const Node *node = parse_expression(p);
    if (p->has_failed)
        return;
    Lowering l;
    Span span = declaration->keyword->span;
    bind_name(&l, name,
              expr_value(open_address_function(&l, p->loader, "advance", span), false, span));
    machine->advance = close_with_result(&l, fit_value(&l, lower_pure(&l, node), machine->pc_bits));
}

static void build_fetch(Loader *loader, Space *view) {
    Machine *machine = loader->machine;
    const IrArray *cells = &view->memory->cells;
    if (cells->bits != machine->code->cells.bits) {
        diag_error(loader->diags, machine->pc->var.span,
                   "instructions are assembled into `%s`, so `%s` must have cells of %d bits too",
                   machine->code->cells.name, cells->name, machine->code->cells.bits);
        return;
    }
    Lowering l;
    const IrExpr *address = open_address_function(&l, loader, "fetch", cells->span);
    machine->fetch = close_with_result(&l, read_space(&l, view, address, cells->bits, cells->span));
}

void complete_events(Loader *loader) {
    static const IrFault illegal = {"illegal_instruction", "no instruction has these cells"};
    const IrFunction **events = loader->machine->events;
    loader->machine->ring_alarms = lower_alarms(loader);
    for (Event event = 0; event < EVENT_COUNT; event++)
        events[event] = lower_event(loader, event);
    if (!events[EVENT_ILLEGAL]) {
        Lowering l;
        lowering_open(&l, loader, event_names[EVENT_ILLEGAL], (Span){0});
        add_address_parameters(&l);
        emit_statement(&l, (IrStmt){IR_FAULT, .fault = &illegal});
        events[EVENT_ILLEGAL] = l.function;
    }
    if (!events[EVENT_BAD_OPERAND])
        events[EVENT_BAD_OPERAND] = events[EVENT_ILLEGAL];
    if (loader->fetch_space && loader->fetch_space->is_view && loader->machine->pc)
        build_fetch(loader, loader->fetch_space);
    check_catches(loader);
}
