// What the framework offers the owner of an inner core: `open`, `close`, `set` and `get`.
#include "jv/front/lower.h"

// The expression `core.path`, for the call's first argument. NULL if that is no path.
static Node *path_of(Lowerer *l, const Node *call) {
    const Node *name = call->items.items[0];
    Diags unheard = {l->f->diags->sources};
    Node *path = jv_parse_expression(l->arena, &unheard,
                                     sources_add(unheard.sources, "name", name->token->text.start),
                                     jv_names_scalar, l->f);
    for (Node *step = path; step; step = step->parts[0]) {
        step->span = name->span;
        step->token = name->token;
        if (step->kind == NODE_NAME) {
            step->kind = NODE_MEMBER;
            step->parts[0] = call->parts[0];
            return path;
        }
        if (step->kind != NODE_MEMBER && step->kind != NODE_INDEX)
            break;
    }
    return NULL;
}

static Value set(Lowerer *l, const Node *path, const Node *node) {
    Value target = jv_before(l, jv_expression(l, path), node), value = jv_value(l, node);
    if (!is_wrong(target) && (!target.place || !type_is_value(target.type) || target.place->fixity))
        return jv_wrong(l, "E10", path->span, "this is no variable that can be set");
    if (target.type->kind == TYPE_BOOLEAN && value.type->kind == TYPE_INTEGER) // as from the host
        value = jv_binary(l, text_of("!="), value, jv_zero(l, value.type), node->span);
    value = jv_convert(l, value, target.type, node->span);
    if (!is_wrong(value))
        jv_write(l, target.place, value);
    return (Value){l->f->nothing};
}

static Value reach_by_name(Lowerer *l, const Node *call) {
    bool sets = text_is(call->name, "set");
    if (!jv_takes(l, call, sets ? 2 : 1))
        return (Value){l->f->error};
    const Node *name = call->items.items[0];
    if (name->kind != NODE_LITERAL || name->token->kind != JV_STRING)
        return jv_wrong(l, "E6", name->span, "this must be the variable's name, between quotes");
    const Node *path = path_of(l, call);
    if (!path)
        return jv_wrong(l, "E3", name->span,
                        "this is no path to a variable, such as `gain` or `taps[3]`");
    return sets ? set(l, path, call->items.items[1]) : jv_value(l, path);
}

Value jv_call_core(Lowerer *l, Instance *core, const Node *call) {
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
