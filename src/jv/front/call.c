// Calls of methods. Each object has a routine of its own for each method, and for each choice of
// the arrays and streams that it is given.
#include "jv/front/lower.h"

bool jv_takes(Lowerer *l, const Node *call, size_t count) {
    if (call->items.count != count)
        jv_wrong(l, "E6", call->span, "`%.*s` takes %zu argument%s, and is given %zu",
                 TEXT_ARGS(call->name), count, plural(count), call->items.count);
    return call->items.count == count;
}

static const Type *declared_type(Front *f, const Method *method, const Declaration *declaration) {
    return jv_resolve_type(f, &declaration->type, method->is_hardware && !f->options->keeps_ieee);
}

// A row of an array is its first dimensions, and whether those were in bounds.
static bool is_row(Value argument) {
    return type_is_memory(argument.type) && argument.place->subscript;
}

static Text key_of(Front *f, const Method *method, const Value *arguments) {
    Writer key = writer_in_memory(f->arena);
    write_format(&key, "%p", (const void *)method);
    for (size_t i = 0; i < method->parameters.count; i++)
        if (type_is_memory(arguments[i].type))
            write_format(&key, " %p%s", (void *)arguments[i].place->candidates.items->leaves,
                         arguments[i].type->name);
        else if (arguments[i].port)
            write_format(&key, " %p", (const void *)arguments[i].port);
    return text_of(writer_string(&key));
}

static const IrExpr *hidden_parameter(Lowerer *l, const Type *type, const char *name,
                                      const char *ending) {
    return ir_var(
        l->arena,
        &jv_declare(l, type, text_join(l->arena, name, ending), ROLE_LOCAL, true)[0]->var);
}

static Value bind_parameter(Lowerer *l, const Declaration *parameter, Value argument) {
    const char *name = text_copy(l->arena, parameter->name);
    if (type_is_value(argument.type)) {
        Value value = jv_at(l, argument.type, jv_declare(l, argument.type, name, ROLE_LOCAL, true));
        ((Place *)value.place)->fixity = parameter->is_final ? "it is `final`" : NULL;
        return value;
    }
    if (!is_row(argument))
        return argument;
    Place *row = (Place *)jv_at(l, argument.type, argument.place->candidates.items->leaves).place;
    row->fixity = argument.place->fixity;
    row->subscript = hidden_parameter(l, jv_integer(l->f, 32, true), name, "_row");
    row->candidates.items->guard = hidden_parameter(l, l->f->boolean, name, "_exists");
    return (Value){argument.type, .place = row};
}

static void prepare_result(Lowerer *l, const Method *method) {
    Routine *routine = l->routine;
    l->result = declared_type(l->f, method, &method->head);
    if (l->result->kind > TYPE_VOID && !type_is_value(l->result))
        l->result = jv_wrong_type(l->f, "E6", method->head.type.span,
                                  "a method gives only a number, a boolean or a struct");
    if (!type_is_value(l->result))
        return;
    routine->result = jv_leaf_type(l->f, l->result, 0);
    routine->function.result_bits = routine->result->bits;
    JvVariable **leaves = jv_declare(
        l, l->result, text_join(l->arena, routine->function.name, "_result"), ROLE_RESULT, false);
    for (int i = 1; i < l->result->leaf_count; i++)
        PUSH(l->arena, routine->results, leaves[i]);
}

static bool has_loops(const Routine *routine) {
    EACH (loop, routine->loops)
        if (*loop)
            return true;
    return false;
}

static void find_timing(Lowerer *l, const Method *method) {
    Routine *routine = l->routine;
    const char *name = routine->function.name, *raw = strstr(name, "Raw");
    const Nodes *statements = &method->body->items;
    routine->task_clocks = jv_task_clocks(
        l->f, !routine->is_common ? arena_printf(l->arena, "%s.%s", l->class->name, name)
              : raw               ? text_copy(l->arena, text_between(name, raw))
                                  : "");
    bool is_one_return = !method->locals.count && statements->count == 1 &&
                         statements->items[0]->kind == NODE_RETURN;
    routine->is_function =
        !routine->task_clocks && (routine->is_common ? !has_loops(routine) : is_one_return);
}

Routine *jv_routine_for(Front *f, Instance *object, const Method *method, const Value *arguments,
                        Span at) {
    Object *state = object_of(object);
    Text key = key_of(f, method, arguments);
    Routine *known = map_get(&state->routines, key);
    if (map_get_pointer(&state->routines, method) == method) {
        jv_report(f->diags, "E2", at,
                  "recursion is not part of JavaVerilog, and this leads back to `%.*s`",
                  TEXT_ARGS(method->head.name));
        return NULL;
    }
    if (known || !jv_descend(f, at))
        return known;
    Lowerer l = jv_lowerer(f, object->class, object, method->is_hardware);
    l.method = method;
    l.span = l.routine->function.span = method->head.span;
    l.routine->function.name = text_copy(f->arena, method->head.name);
    map_put_pointer(f->arena, &state->routines, method, method); // it is under way
    for (size_t i = 0; i < method->parameters.count; i++) {
        const Declaration *parameter = &method->parameters.items[i];
        if (map_get(&l.locals, parameter->name))
            jv_wrong(&l, "E3", parameter->span, "there is already a `%.*s` here",
                     TEXT_ARGS(parameter->name));
        map_put(f->arena, &l.locals, parameter->name,
                CLONE(f->arena, Binding, bind_parameter(&l, parameter, arguments[i]), parameter));
    }
    prepare_result(&l, method);
    jv_method_body(&l);
    find_timing(&l, method);
    map_put_pointer(f->arena, &state->routines, method, l.routine);
    map_put(f->arena, &state->routines, key, l.routine);
    f->depth--;
    return l.routine;
}

// An inner object gets a port on the array, so it must be the same one each time.
static Value check_passing(Lowerer *l, Instance *object, const Declaration *parameter, Value array,
                           Span at) {
    JvVariable **leaves = array.place->candidates.items->leaves;
    Map *given = &object_of(object)->routines;
    if (!leaves[0]->is_passive)
        return jv_wrong(l, "E19", at,
                        "an inner object's hardware takes only an array whose declaration has `// "
                        "jvc.passive`");
    if (map_get_pointer(given, parameter) && map_get_pointer(given, parameter) != leaves)
        return jv_wrong(l, "E17", at,
                        "`%.*s` is given another array elsewhere, but must always have the same",
                        TEXT_ARGS(parameter->name));
    map_put_pointer(l->arena, given, parameter, leaves);
    return array;
}

static Value fit_argument(Lowerer *l, Instance *object, const Method *method, size_t index,
                          Value argument, Span at) {
    const Declaration *parameter = &method->parameters.items[index];
    const Type *type = declared_type(l->f, method, parameter);
    if (type_is_value(type) || type->kind == TYPE_ERROR || is_wrong(argument))
        return jv_convert(l, argument, type, at);
    if (argument.type->kind == TYPE_ARRAY && argument.type->is_member)
        return jv_wrong(l, "E20", at,
                        "an array in a struct cannot be an argument; give the whole struct");
    if (type->kind == TYPE_OBJECT || type->kind == TYPE_VOID)
        return jv_wrong(l, "E6", parameter->type.span, "a parameter cannot be a `%s`", type->name);
    // With `--ieee`, the elements of a flow stay fixed point.
    bool is_twin = type_is_memory(type) &&
                   jv_same_type(argument.type, jv_resolve_type(l->f, &parameter->type, true));
    if ((!jv_same_type(argument.type, type) && !is_twin) || (!argument.place && !argument.port))
        return jv_wrong(l, "E6", at, "this is a `%s`, where `%s` is needed", argument.type->name,
                        type->name);
    if (object == l->self || !l->is_hardware)
        return argument;
    return argument.port
               ? jv_wrong(l, "E19", at,
                          "a stream or a buffer can be handed only to methods of the same class")
               : check_passing(l, object, parameter, argument, at);
}

static Value take_result(Lowerer *l, const Method *method, Routine *routine,
                         const IrExpr **leaves) {
    const Type *type = declared_type(l->f, method, &method->head);
    bool is_known = routine->is_common && routine->result;
    uint64_t constants[2], result;
    for (size_t i = 0; i < routine->function.parameters.count && is_known; i++) {
        is_known = i < COUNT(constants) && leaves[i]->op == IR_CONST && l->self != routine->owner;
        constants[i * is_known] = leaves[i]->value;
    }
    if (is_known && jv_evaluate(l->f, routine, constants, &result, l->span))
        return scalar(l, type, number_of(l, type->bits, result));
    const IrExpr *first = jv_call_routine(l, routine, leaves);
    if (!first)
        return (Value){type->kind == TYPE_VOID ? type : l->f->error};
    Value value = jv_zero(l, type);
    value.leaves[0] = first;
    for (int i = 1; i < type->leaf_count; i++)
        value.leaves[i] = jv_keep(l, ir_var(l->arena, &routine->results.items[i - 1]->var));
    return value;
}

Value jv_call_method(Lowerer *l, Instance *object, const Method *method, Value *arguments,
                     Span at) {
    VEC(const IrExpr *) leaves = {0};
    for (const Value *argument = arguments; argument < arguments + method->parameters.count;
         argument++) {
        if (is_wrong(*argument))
            return *argument;
        for (int i = 0; argument->leaves && i < argument->type->leaf_count; i++)
            PUSH(l->arena, leaves, argument->leaves[i]);
        if (!is_row(*argument))
            continue;
        const IrExpr *guard = argument->place->candidates.items->guard;
        PUSH(l->arena, leaves, argument->place->subscript);
        PUSH(l->arena, leaves, guard ? guard : number_of(l, 1, 1));
    }
    Routine *routine = jv_routine_for(l->f, object, method, arguments, at);
    return routine ? take_result(l, method, routine, leaves.items) : (Value){l->f->error};
}

static Value call_with_arguments(Lowerer *l, Instance *object, const Method *method,
                                 const Node *call) {
    size_t count = method->parameters.count;
    Value *arguments = NEW_ARRAY(l->arena, Value, count + 1);
    if (!jv_takes(l, call, count))
        return (Value){l->f->error};
    for (size_t i = 0; i < count; i++) {
        const Node *node = call->items.items[i];
        for (size_t earlier = 0; earlier < i && node->has_call; earlier++)
            arguments[earlier] = jv_before(l, arguments[earlier], node);
        arguments[i] = fit_argument(l, object, method, i, jv_value(l, node), node->span);
    }
    return jv_call_method(l, object, method, arguments, call->span);
}

// `core.set("path", value)` and `core.get("path")`
static Value reach_by_name(Lowerer *l, const Node *call) {
    bool sets = *call->name.start == 's';
    if (!jv_takes(l, call, sets ? 2 : 1))
        return (Value){l->f->error};
    const Node *name = call->items.items[0];
    if (name->kind != NODE_LITERAL || name->token->kind != JV_STRING)
        return jv_wrong(l, "E6", name->span, "this must be the variable's name, between quotes");
    Diags unheard = {l->f->diags->sources};
    Node *path = jv_parse_expression(l->arena, &unheard,
                                     sources_add(unheard.sources, "name", name->token->text.start),
                                     jv_names_scalar, l->f),
         *root = path;
    for (; root && (root->kind == NODE_MEMBER || root->kind == NODE_INDEX); root = root->parts[0])
        *root = (Node){root->kind,
                       name->span,
                       .name = root->name,
                       {root->parts[0], root->parts[1]},
                       .token = name->token};
    if (!root || root->kind != NODE_NAME)
        return jv_wrong(l, "E3", name->span,
                        "this is no path to a variable, such as `gain` or `taps[3]`");
    *root =
        (Node){NODE_MEMBER, name->span, .name = root->name, {call->parts[0]}, .token = name->token};
    if (!sets)
        return jv_value(l, path);
    jv_statement(
        l, &(Node){NODE_ASSIGN, call->span, call->line, .parts = {path, call->items.items[1]}});
    return (Value){l->f->nothing};
}

// What the framework does for an inner core. With no type if the call is none of that.
static Value call_core(Lowerer *l, Instance *core, const Node *call) {
    bool opens = text_is(call->name, "open"), is_framework = opens || text_is(call->name, "close");
    if (text_is(call->name, "process") && l->is_hardware)
        return jv_wrong(l, "E16", call->span,
                        "only a master core, with `MC = 1`, calls the `process` of an inner core");
    if (!is_framework && (map_get(&core->class->methods, call->name) ||
                          (!text_is(call->name, "set") && !text_is(call->name, "get"))))
        return (Value){0};
    if (l->is_hardware)
        return jv_wrong(l, "E19", call->span, "`%.*s` of an inner core is for setup code",
                        TEXT_ARGS(call->name));
    if (!is_framework)
        return reach_by_name(l, call);
    if (!object_of(core)->is_constructed)
        return jv_wrong(l, "E16", call->span,
                        "an inner core is opened in its owner's `open()`, not in a constructor");
    object_of(core)->is_opened |= opens;
    if (jv_takes(l, call, 0))
        jv_call_routine(l, (opens ? jv_open_routine : jv_close_routine)(l->f, core), NULL);
    return (Value){l->f->nothing};
}

Value jv_call(Lowerer *l, const Node *call) {
    Value subject = call->parts[0] ? jv_expression(l, call->parts[0])
                                   : (Value){l->f->nothing, .object = l->self};
    if (is_wrong(subject) || subject.port)
        return subject.port ? jv_call_port(l, subject, call) : subject;
    if (subject.class && !subject.object)
        return jv_wrong(l, "E2", call->span,
                        "a method is called on an object, not on its class; make a field of the "
                        "class `%s`, and call `%.*s` on that",
                        subject.class->name, TEXT_ARGS(call->name));
    Class *class = subject.object ? subject.object->class : call->parts[0] ? NULL : l->class;
    const Method *method = class ? map_get(&class->methods, call->name) : NULL;
    Value result = !call->parts[0] && !method ? jv_call_builtin(l, call)
                   : class && class->kind == CLASS_CORE && subject.object != l->self
                       ? call_core(l, subject.object, call)
                       : (Value){0};
    if (result.type)
        return result;
    if (!method) {
        Suggestion suggestion = {call->name};
        if (class && !diags_are_full(l->f->diags))
            map_suggest(&class->methods, &suggestion);
        return jv_wrong(l, "E3", call->token->span, "`%s` has no method `%.*s`%s",
                        class ? class->name : subject.type->name, TEXT_ARGS(call->name),
                        suggestion_hint(l->arena, &suggestion));
    }
    if (!subject.object || !object_of(subject.object)->is_shaped)
        return jv_wrong(l, "E9", call->span,
                        "a constant is needed here, and cannot come from a method");
    if (!l->is_hardware && is_process_name(call->name))
        return jv_wrong(l, "E19", call->span, "`%.*s` is hardware, so setup code cannot call it",
                        TEXT_ARGS(call->name));
    return call_with_arguments(l, subject.object, method, call);
}
