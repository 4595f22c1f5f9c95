// Expressions, statements and calls; and what the framework does round each core's `run`.
#include "jv/hardware/builder.h"

enum { MOST_WORK = 1000000 }; // operations

const IrExpr *build_value(Builder *b, const IrExpr *e) {
    const IrExpr *operands[3] = {0};
    if (e->op == IR_VAR) {
        const JvVariable *v = variable_of(e->var);
        return is_read_only(v) ? ir_const(b->arena, e->bits, v->initial[0])
                               : build_get(b, graph_home(b->g, v, 0));
    }
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        if (e->op == IR_SELECT && i && operands[0]->op == IR_CONST)
            return build_value(b, e->operands[operands[0]->value ? 1 : 2]);
        operands[i] = build_value(b, e->operands[i]);
    }
    if (e->op == IR_LOAD)
        return build_load(b, variable_of_array(e->array), operands[0]);
    if (e->op >= IR_UDIV && e->op <= IR_SREM && operands[1] && operands[1]->op != IR_CONST)
        return build_division(b, e->op, operands[0], operands[1]);
    return ir_rebuild(b->arena, e, operands);
}

// ---- Calls

// Registers a task's result, at least `clocks` after its arguments are known.
static const IrExpr *padded(Builder *b, const IrExpr *result, const Values *arguments, int clocks) {
    result = build_step(b, b->frame->routine->function.name, result);
    EACH (argument, *arguments)
        if (result->op == IR_VAR && (*argument)->op == IR_VAR)
            PUSH(b->arena, op_of(result)->edges,
                 (Edge){op_of(*argument), clocks + (op_of(*argument)->kind == OP_LOAD)});
    return result;
}

static void pad_results(Builder *b, const Values *arguments) {
    const Frame *frame = b->frame;
    int clocks = frame->routine->task_clocks;
    b->path.region->has_task = true;
    if (frame->result)
        build_set(b, frame->result, padded(b, build_get(b, frame->result), arguments, clocks));
    EACH (leaf, frame->routine->results) {
        Home *home = graph_home(b->g, *leaf, 0);
        build_set(b, home, padded(b, build_get(b, home), arguments, clocks));
    }
}

static void enter_routine(Builder *b, const Routine *routine, const Values *arguments) {
    const IrFunction *function = &routine->function;
    if (!routine->is_common && routine->owner != b->owner) {
        if (!routine->is_function)
            PUSH(b->arena, b->path.region->calls, (Call){routine->owner, b->path.guard});
        if (b->loop && b->loop->uses_clk2x)
            jv_report(b->g->diags, "E17", b->span,
                      "a loop with `jvc.clk2x` cannot use an inner object");
        b->owner = routine->owner;
    }
    if (routine->is_common && !(b->frame && b->frame->routine->is_common))
        b->common_clocks = routine->task_clocks;
    b->is_function = routine->is_function || routine->is_common;
    for (size_t i = 0; i < arguments->count; i++)
        build_set(b, graph_home(b->g, variable_of(function->parameters.items[i]), 0),
                  arguments->items[i]);
    EACH (local, function->locals)
        if (variable_of(*local)->role == ROLE_LOCAL)
            build_set(b, graph_home(b->g, variable_of(*local), 0),
                      ir_const(b->arena, (*local)->bits, 0));
}

// So that no later join spends time on them.
static void forget(Builder *b, const IrVars *variables) {
    EACH (variable, *variables)
        build_set(b, graph_home(b->g, variable_of(*variable), 0), NULL);
}

static Home *result_home(Builder *b, const Routine *routine) {
    JvVariable *v = map_get_pointer(&b->results, routine);
    if (!v) {
        const char *name = text_join(b->arena, routine->function.name, "_result");
        v = build_new_variable(b, name, routine->result, ROLE_RESULT);
        map_put_pointer(b->arena, &b->results, routine, v);
    }
    return graph_home(b->g, v, 0);
}

static const IrExpr *expand(Builder *b, const Routine *routine, const Values *arguments) {
    const IrFunction *function = &routine->function;
    Builder caller = *b;
    const IrExpr *result = NULL;
    enter_routine(b, routine, arguments);
    Frame frame = {routine, NEW_ARRAY(b->arena, Paths, function->label_count + 1),
                   .result = routine->result ? result_home(b, routine) : NULL};
    b->frame = &frame;
    build_statements(b, &function->body, 0, function->body.count);
    build_join(b, &frame.returns);
    if (b->path.region) {
        bool is_part_of_common = caller.frame && caller.frame->routine->is_common;
        if (routine->task_clocks && !is_part_of_common)
            pad_results(b, b->path.region == caller.path.region ? arguments : &(Values){0});
        result = frame.result ? build_get(b, frame.result) : NULL;
        forget(b, &function->parameters);
        forget(b, &function->locals);
    }
    b->frame = caller.frame;
    b->owner = caller.owner;
    b->span = caller.span;
    b->is_function = caller.is_function;
    return result;
}

static void print(Builder *b, const Routine *routine, const Values *arguments) {
    Op op = {.kind = OP_PRINT, .print = routine};
    EACH (argument, *arguments)
        PUSH(b->arena, op.parts,
             op_of(build_op(b, (Op){.kind = OP_WIRE, .value = *argument}, NULL, 0)));
    build_op(b, op, NULL, 0);
}

static void call(Builder *b, const IrStmt *statement) {
    const Routine *routine = routine_of(statement->callee);
    const IrExpr *result = NULL;
    Values arguments = {0};
    EACH (parameter, routine->function.parameters) {
        const IrExpr *value = build_value(b, statement->arguments[arguments.count]);
        if (routine->kind == ROUTINE_METHOD && !routine->is_common && routine->owner != b->owner &&
            value->op != IR_CONST)
            value = build_op(b, (Op){.kind = OP_WIRE, .value = value, .is_argument = true},
                             (*parameter)->name, value->bits);
        PUSH(b->arena, arguments,
             routine->channel ? value : build_wire(b, (*parameter)->name, value));
    }
    if (routine->kind == ROUTINE_METHOD)
        result = expand(b, routine, &arguments);
    else if (routine->kind == ROUTINE_PRINT)
        print(b, routine, &arguments);
    else
        result = build_channel_call(b, routine, arguments.count ? arguments.items[0] : NULL);
    if (result && statement->var)
        build_assign(b, graph_home(b->g, variable_of(statement->var), 0), result);
}

// ---- Statements

static void whole_body(Builder *b, const IrBody *body) {
    build_statements(b, body, 0, body->count);
}

static void branch(Builder *b, const IrStmt *statement) {
    Path other = build_branch(b, build_value(b, statement->value));
    whole_body(b, &statement->body);
    Path taken = b->path;
    b->path = other;
    whole_body(b, &statement->otherwise);
    build_join(b, &(Paths){&taken, 1});
}

static void enclosed(Builder *b, const IrStmt *statement) {
    const Routine *routine = b->frame->routine;
    Paths *breaks = &b->frame->breaks[statement->label];
    *breaks = (Paths){0};
    if (statement->kind == IR_BLOCK) {
        whole_body(b, &statement->body);
        build_join(b, breaks);
    } else {
        (routine->is_common ? build_common_loop
                            : build_loop)(b, statement, routine->loops.items[statement->label]);
    }
}

static void one_statement(Builder *b, const IrStmt *s) {
    switch (s->kind) {
    case IR_ASSIGN:
        build_assign(b, graph_home(b->g, variable_of(s->var), 0), build_value(b, s->value));
        break;
    case IR_STORE: {
        const IrExpr *subscript = build_value(b, s->subscript);
        build_store(b, variable_of_array(s->array), subscript, build_value(b, s->value));
        break;
    }
    case IR_IF: branch(b, s); break;
    case IR_CALL: call(b, s); break;
    case IR_BREAK: PUSH(b->arena, b->frame->breaks[s->label], build_leave(b)); break;
    case IR_RETURN:
        if (s->value)
            build_assign(b, b->frame->result, build_value(b, s->value));
        PUSH(b->arena, b->frame->returns, build_leave(b));
        break;
    default: enclosed(b, s);
    }
}

void build_statements(Builder *b, const IrBody *body, size_t first, size_t end) {
    for (size_t i = first; i < end && b->path.region && !b->g->diags->errors; i++) {
        b->span = b->frame->routine->is_common ? b->span : body->items[i].span;
        if (++b->work > MOST_WORK)
            jv_report(b->g->diags, "E20", b->span,
                      "with its calls expanded and its loops unrolled, this core has more than %d "
                      "operations; use loops that are not unrolled",
                      MOST_WORK);
        one_statement(b, &body->items[i]);
    }
}

// ---- Cores

// Drops what is left of the input burst, and then ends the output burst.
static void finish_call(Builder *b) {
    Region *drain = build_region(b, "drain");
    drain->is_pipelined = true;
    b->span = (Span){0};
    Path ended = build_branch(b, build_op(b, (Op){.kind = OP_DROP}, "dropped", 1));
    build_exit(b, b->path, drain);
    b->path = ended;
    build_region(b, "finish");
    build_op(b, (Op){.kind = OP_END}, NULL, 0);
    build_exit(b, build_leave(b), b->core->regions.items[0]);
}

static void build_core(Builder *b, Instance *instance) {
    if (instance->is_master) {
        EACH (link, instance->run->function.body)
            build_core(b, routine_of(link->callee)->owner);
        return;
    }
    b->core = CLONE(b->arena, Core, instance);
    b->owner = instance;
    b->span = (Span){0};
    PUSH(b->arena, b->g->cores, b->core);
    build_region(b, "idle");
    build_op(b, (Op){.kind = OP_AWAIT}, NULL, 0);
    build_region(b, "block");
    expand(b, instance->run, &(Values){0});
    finish_call(b);
}

Graph *graph_build(Arena *arena, Diags *diags, const JvProgram *program) {
    Map rams = {0};
    for (;;) {
        Builder b = {CLONE(arena, Graph, arena, diags, program), arena, .rams = &rams};
        build_core(&b, program->top);
        if (!b.must_restart || diags->errors)
            return b.g;
    }
}
