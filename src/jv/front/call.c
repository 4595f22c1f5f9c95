// Calls of methods. Each object has a routine of its own for each method, and for each choice of
// the arrays and streams that it is given.
#include "jv/front/lower.h"

bool jv_takes(Lowerer *l, const Node *call, size_t count) {
    if (call->items.count != count)
        jv_wrong(l, "E6", call->span, "`%.*s` takes %zu argument%s, and is given %zu",
                 TEXT_ARGS(call->name), count, plural(count), call->items.count);
    return call->items.count == count;
}

static void prepare_result(Lowerer *l, const Method *method) {
    Routine *routine = l->routine;
    l->result = jv_declared_type(l->f, method, &method->head);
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
    Text key = jv_routine_key(f, method, arguments);
    Routine *known = map_get(&state->routines, key);
    if (map_get_pointer(&state->routines, method) == method) {
        jv_report(f->diags, "E2", at,
                  "recursion is not part of JavaVerilog, and this leads back to `%.*s`",
                  TEXT_ARGS(method->head.name));
        return NULL;
    }
    if (known || !jv_descend(f, at))
        return known;
    Lowerer l = jv_lowerer(f, method->class, object, method->is_hardware);
    l.method = method;
    l.span = l.routine->function.span = method->head.span;
    l.routine->function.name = text_copy(f->arena, method->head.name);
    map_put_pointer(f->arena, &state->routines, method, method); // it is under way
    for (size_t i = 0; i < method->parameters.count; i++) {
        const Declaration *parameter = &method->parameters.items[i];
        if (map_get(&l.locals, parameter->name))
            jv_wrong(&l, "E3", parameter->span, "there is already a `%.*s` here",
                     TEXT_ARGS(parameter->name));
        map_put(
            f->arena, &l.locals, parameter->name,
            CLONE(f->arena, Binding, jv_bind_parameter(&l, parameter, arguments[i]), parameter));
    }
    prepare_result(&l, method);
    jv_method_body(&l);
    find_timing(&l, method);
    map_put_pointer(f->arena, &state->routines, method, l.routine);
    map_put(f->arena, &state->routines, key, l.routine);
    f->depth--;
    return l.routine;
}

// A function of CoreCommon is worked out at once, if its arguments are constants.
static bool folds(Lowerer *l, const Routine *routine, const IrExpr **leaves, uint64_t *result) {
    uint64_t constants[2];
    size_t count = routine->function.parameters.count;
    if (!routine->is_common || !routine->result || count > COUNT(constants) ||
        l->self == routine->owner)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (leaves[i]->op != IR_CONST)
            return false;
        constants[i] = leaves[i]->value;
    }
    return jv_evaluate(l->f, routine, constants, result, l->span);
}

static Value take_result(Lowerer *l, const Method *method, Routine *routine,
                         const IrExpr **leaves) {
    const Type *type = jv_declared_type(l->f, method, &method->head);
    uint64_t result;
    if (folds(l, routine, leaves, &result))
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
    size_t count = method->parameters.count;
    for (size_t i = 0; i < count; i++)
        if (is_wrong(arguments[i]))
            return arguments[i];
    Routine *routine = jv_routine_for(l->f, object, method, arguments, at);
    return routine ? take_result(l, method, routine, jv_argument_leaves(l, arguments, count))
                   : (Value){l->f->error};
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
        arguments[i] = jv_argument(l, object, method, i, node);
    }
    return jv_call_method(l, object, method, arguments, call->span);
}

static Value no_such_method(Lowerer *l, const Class *class, const char *owner, const Node *call) {
    Suggestion suggestion = {call->name};
    bool is_own = class == l->class;
    if (class && !diags_are_full(l->f->diags))
        map_suggest(&class->methods, &suggestion);
    if (is_own && !diags_are_full(l->f->diags))
        jv_suggest_builtin(&suggestion);
    return jv_wrong(l, "E3", call->token->span, "`%s` has no method `%.*s`%s%s", owner,
                    TEXT_ARGS(call->name), is_own ? ", and there is no such function" : "",
                    suggestion_hint(l->arena, &suggestion));
}

// A static method that is called on its class becomes a routine of its caller's object.
static Value call_declared(Lowerer *l, Instance *object, const Method *method, const Node *call) {
    if (!object && l->self && !method->head.is_static)
        return jv_wrong(l, "E2", call->span,
                        "`%.*s` is not static, so it is called on an object; make a field of the "
                        "class `%s`",
                        TEXT_ARGS(call->name), method->class->name);
    object = object ? object : l->self;
    if (!object || !object_of(object)->is_shaped)
        return jv_wrong(l, "E9", call->span,
                        "a constant is needed here, and cannot come from a method");
    if (!l->is_hardware && is_process_name(call->name))
        return jv_wrong(l, "E19", call->span, "`%.*s` is hardware, so setup code cannot call it",
                        TEXT_ARGS(call->name));
    return call_with_arguments(l, object, method, call);
}

Value jv_call(Lowerer *l, const Node *call) {
    Value subject = call->parts[0]
                        ? jv_expression(l, call->parts[0])
                        : (Value){l->f->nothing, .object = this_of(l), .class = l->class};
    if (is_wrong(subject) || subject.port)
        return subject.port ? jv_call_port(l, subject, call) : subject;
    Class *class = subject.object ? subject.object->class : subject.class;
    if (!class)
        return no_such_method(l, NULL, subject.type->name, call);
    // The routines of CoreCommon are there only for its functions.
    bool is_hidden = class->is_bundled && class != l->class;
    const Method *method = is_hidden ? NULL : map_get(&class->methods, call->name);
    Value result = {0};
    if (subject.object && subject.object != l->self && class->kind == CLASS_CORE)
        result = jv_call_core(l, subject.object, call);
    else if (!method && (class == l->class || is_hidden))
        result = jv_call_builtin(l, call);
    return result.type ? result
           : method    ? call_declared(l, subject.object, method, call)
                       : no_such_method(l, class, class->name, call);
}
