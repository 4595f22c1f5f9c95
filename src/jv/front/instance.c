// Gives an object its shape: its constants, variables, arrays and inner objects. Each of those is
// made in one place, with constant arguments, so this needs no statement to be run.
#include "jv/front/lower.h"

Binding *jv_own_field(Lowerer *l, const Node *node) {
    bool is_own = node->kind == NODE_NAME
                      ? !map_get(&l->locals, node->name)
                      : node->kind == NODE_MEMBER && node_is_this(node->parts[0]);
    return is_own && this_of(l) ? map_get(&object_of(l->self)->bindings, node->name) : NULL;
}

Binding *jv_local_or_field(Lowerer *l, const Node *node) {
    Binding *local = node->kind == NODE_NAME ? map_get(&l->locals, node->name) : NULL;
    return local ? local : jv_own_field(l, node);
}

void jv_bind_arguments(Lowerer *l) {
    const Method *constructor = l->class->constructor;
    for (size_t i = 0; constructor && i < constructor->parameters.count; i++) {
        const Declaration *parameter = &constructor->parameters.items[i];
        const Type *type = jv_resolve_type(l->f, &parameter->type, false);
        if (type->kind != TYPE_ERROR && (type->kind != TYPE_INTEGER || type_is_wide(type)))
            type = jv_wrong_type(l->f, "E6", parameter->type.span,
                                 "a constructor's parameters are integers of at most 64 bits");
        Value argument = scalar(l, jv_integer(l->f, 64, true),
                                number_of(l, 64, (uint64_t)l->self->arguments.items[i]));
        map_put(l->arena, &l->locals, parameter->name,
                CLONE(l->arena, Binding, jv_convert(l, argument, type, object_of(l->self)->span),
                      parameter));
    }
}

static const Type *type_of_field(Lowerer *l, const Declaration *field) {
    return jv_resolve_type(l->f, &field->type,
                           (field->is_named_by_hardware && !l->f->options->keeps_ieee));
}

static Value make_variable(Lowerer *l, const Declaration *field, const Type *type) {
    bool is_public = field->is_public && l->class->kind == CLASS_CORE;
    const Directive *rom = type_is_memory(type) ? jv_directive(l->class, field->line, "rom") : NULL;
    bool is_passive = !type_is_scalar(type) && jv_directive(l->class, field->line, "passive") &&
                      type_is_memory(type);
    l->span = field->span;
    if (is_public && type_is_wide(jv_innermost(type)))
        return jv_wrong(l, "E5", field->span, "a public variable has at most 64 bits");
    if (rom && is_public)
        return jv_wrong(l, "E17", rom->span, "the host cannot load a ROM, so it cannot be public");
    JvVariable **leaves = jv_declare(l, type, text_copy(l->arena, field->name), ROLE_FIELD, false);
    for (int i = 0; i < type->leaf_count; i++) {
        leaves[i]->is_rom = rom;
        leaves[i]->is_passive = is_passive;
    }
    return jv_at(l, type, leaves);
}

static Value make_object(Lowerer *l, const Declaration *field, const Type *type,
                         const Node *maker) {
    Class *class = type->class;
    if (class->kind == CLASS_CORE && l->class->kind != CLASS_CORE)
        return jv_wrong(
            l, "E13", maker->span,
            "a component cannot hold a core; let `%s` extend `Component`, or `%s` extend `Core`",
            class->name, l->class->name);
    size_t count = class->constructor ? class->constructor->parameters.count : 0,
           errors = l->f->diags->errors;
    int64_t *arguments = NEW_ARRAY(l->arena, int64_t, count + 1);
    if (maker->items.count != count)
        return jv_wrong(l, "E6", maker->span, "`%s` takes %zu argument%s", class->name, count,
                        plural(count));
    for (size_t i = 0; i < count; i++)
        arguments[i] = jv_constant_in(l, maker->items.items[i], "E7", "a constructor's argument",
                                      INT64_MIN, INT64_MAX);
    for (const Instance *owner = l->self; owner; owner = owner->parent)
        if (owner->class == class)
            return jv_wrong(
                l, "E2", maker->span,
                "recursion is not part of JavaVerilog, and this puts a `%s` inside another",
                class->name);
    Instance *object = errors < l->f->diags->errors
                           ? NULL
                           : jv_instantiate(l->f, class, l->self, text_copy(l->arena, field->name),
                                            arguments, count, maker->span);
    return object ? (Value){type, .object = object} : (Value){l->f->error};
}

static Value make_link(Lowerer *l, const Declaration *field, const Type *type, const Node *maker) {
    enum { DEEPEST = 1 << 16 };
    if (!l->self->is_master)
        return jv_wrong(l, "E16", field->span, "only a master core, with `MC = 1`, has links");
    if (maker->items.count != 1)
        return jv_wrong(l, "E6", maker->span, "a link takes its size");
    Port *link =
        CLONE(l->arena, Port,
              .channel = jv_new_channel(l->f, text_copy(l->arena, field->name), type->element));
    link->size = (int)jv_constant_in(l, maker->items.items[0], "E16", "a link's size",
                                     type->kind == TYPE_STREAM ? 2 : 1, DEEPEST);
    return (Value){type, .port = link};
}

static Value make(Lowerer *l, const Declaration *field, const Node *maker) {
    const Type *type = type_of_field(l, field);
    if (type->kind == TYPE_ERROR)
        return (Value){type};
    if (type_is_value(type)) {
        Value value = jv_convert(l, jv_value(l, maker), jv_resolve_type(l->f, &field->type, false),
                                 maker->span);
        return is_wrong(value) || is_constant(value)
                   ? value
                   : jv_wrong(l, "E9", maker->span, "a `final` field takes a constant");
    }
    if (type_is_memory(type)) {
        type = jv_sized_type(l, type, maker);
        return type->kind == TYPE_ERROR ? (Value){type} : make_variable(l, field, type);
    }
    const Type *made =
        maker->kind == NODE_NEW ? jv_resolve_type(l->f, &maker->type, true) : l->f->nothing;
    if (!jv_same_type(made, type) || type->kind == TYPE_VOID)
        return made->kind == TYPE_ERROR
                   ? (Value){made}
                   : jv_wrong(l, "E6", maker->span, "this must be a `new %s`", type->name);
    return (type->kind == TYPE_OBJECT ? make_object : make_link)(l, field, type, maker);
}

static void give_maker(Lowerer *l, Binding *binding, const Node *maker) {
    binding->maker = maker;
    binding->value = make(l, binding->declaration, maker);
}

static bool take_maker(const Node *node, void *context) {
    Lowerer *l = context;
    Binding *binding =
        node->kind == NODE_ASSIGN && !node->name.length ? jv_own_field(l, node->parts[0]) : NULL;
    if (!binding || binding->value.type)
        return false;
    const Declaration *field = binding->declaration;
    bool is_in_open = l->method != l->class->constructor,
         is_final = field->is_final && type_is_value(type_of_field(l, field));
    if (is_final ? is_in_open : node->parts[1]->kind != NODE_NEW)
        return false;
    if (is_in_open && field->is_public)
        jv_wrong(l, "E11", node->parts[1]->span,
                 "the host may set a public field before `open()`, so make it where it is "
                 "declared, or in the constructor");
    binding->is_made_in_open = is_in_open;
    give_maker(l, binding, node->parts[1]);
    return false;
}

// Its locals hide fields, and have no values until jv_expression needs one as a constant.
static void find_makers(Lowerer *l, const Method *method) {
    if (!method)
        return;
    l->method = method;
    EACH (local, method->locals)
        map_put(l->arena, &l->locals, local->name, CLONE(l->arena, Binding, .declaration = local));
    EACH (statement, method->body->items)
        if (method == l->class->constructor)
            jv_any_node(*statement, take_maker, l);
        else // only the top level of `open()` counts
            take_maker(*statement, l);
    l->locals = (Map){0};
}

static void declare_field(Lowerer *l, const Declaration *field) {
    Binding *binding = CLONE(l->arena, Binding, .declaration = field);
    const Type *type = type_of_field(l, field);
    map_put(l->arena, &object_of(l->self)->bindings, field->name, binding);
    if (type->kind == TYPE_VOID)
        binding->value = jv_wrong(l, "E6", field->type.span, "a field cannot be `void`");
    else if (type->kind == TYPE_ERROR || (type_is_value(type) && !field->is_final))
        binding->value = type->kind == TYPE_ERROR ? (Value){type} : make_variable(l, field, type);
    else if (field->value)
        give_maker(l, binding, field->value);
}

static void list_field(Lowerer *l, const Declaration *field) {
    Binding *binding = map_get(&object_of(l->self)->bindings, field->name);
    if (!binding->value.type)
        binding->value =
            field->is_final && !field->type.dimensions && jv_names_scalar(l->f, field->type.name)
                ? jv_wrong(l, "E9", field->span, "this `final` field is never given its constant")
                : jv_wrong(l, "E11", field->span,
                           "`%.*s` is never made; give it a `new` here, in the constructor, or at "
                           "the top level of `open()`",
                           TEXT_ARGS(field->name));
    Value value = binding->value;
    if (value.place || value.object || value.port)
        PUSH(l->arena, l->self->fields,
             (JvField){text_copy(l->arena, field->name), value.type, field->span,
                       field->is_public && l->class->kind == CLASS_CORE,
                       value.place ? variables_of(value) : NULL, value.object});
}

static void shape(Lowerer *l) {
    const Method *open = map_get(&l->class->methods, text_of("open"));
    EACH (field, l->class->tree->fields)
        if (!field->is_static)
            declare_field(l, field);
    jv_bind_arguments(l);
    find_makers(l, l->class->constructor);
    find_makers(l, open);
    EACH (field, l->class->tree->fields)
        if (!field->is_static)
            list_field(l, field);
}

Instance *jv_instantiate(Front *f, Class *class, Instance *parent, const char *name,
                         const int64_t *arguments, size_t count, Span at) {
    enum { MOST_OBJECTS = 10000 };
    if (f->instances.count == MOST_OBJECTS)
        jv_report(f->diags, "E20", at, "the core has more than %d objects", MOST_OBJECTS);
    if (f->instances.count == MOST_OBJECTS || !jv_descend(f, at))
        return NULL;
    Object *object = CLONE(f->arena, Object, {name, class->name, class, parent}, .span = at);
    Instance *instance = &object->instance;
    for (size_t i = 0; i < count; i++)
        PUSH(f->arena, instance->arguments, arguments[i]);
    PUSH(f->arena, f->instances, instance);
    class->is_made = true;
    jv_resolve_type(f, &(TypeName){class->tree->name}, false);
    instance->pipe = (int)jv_reserved(f, class, "PIPE", -1, 1, parent ? parent->pipe : -1);
    if (class->kind == CLASS_CORE)
        jv_check_core(f, instance);
    Lowerer l = jv_lowerer(f, class, instance, false);
    shape(&l);
    object->is_shaped = true;
    f->depth--;
    return instance;
}
