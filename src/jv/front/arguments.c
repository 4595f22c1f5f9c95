// How arguments reach a method. A value is copied into parameters. An array or a stream is given by
// reference: the routine is made for the variables that it lies in, and hidden parameters say
// where in those it is.
#include "jv/front/lower.h"

const Type *jv_declared_type(Front *f, const Method *method, const Declaration *declaration) {
    return jv_resolve_type(f, &declaration->type, method->is_hardware && !f->options->keeps_ieee);
}

static bool is_reference(Value argument) {
    return argument.place && !argument.leaves;
}

// Whether it is a row, or a member of an element, and so is found only at run time.
static bool is_movable(const Place *place) {
    return place->subscript || place->candidates.items->guard;
}

// ---- Locals whose arrays are lent

typedef struct {
    Text name;
    const Type *type;
} Lender;

// The type of the part of the lender that a node names, or NULL.
static const Type *part_named(const Lender *lender, const Node *node) {
    if (node->kind != NODE_MEMBER && node->kind != NODE_INDEX)
        return node_is_named(node, lender->name) ? lender->type : NULL;
    const Type *whole = part_named(lender, node->parts[0]);
    if (!whole || node->kind == NODE_INDEX)
        return whole ? whole->element : NULL;
    EACH (member, whole->members)
        if (text_is(node->name, member->name))
            return member->type;
    return NULL;
}

static bool lends_array(const Node *node, void *lender) {
    for (size_t i = 0; node->kind == NODE_CALL && i < node->items.count; i++) {
        const Type *type = part_named(lender, node->items.items[i]);
        if (type && type->kind == TYPE_ARRAY)
            return true;
    }
    return false;
}

bool jv_is_lent(const Lowerer *l, Text name, const Type *type) {
    return type->kind == TYPE_STRUCT &&
           jv_any_node_of(l->method, lends_array, &(Lender){name, type});
}

Value jv_lendable_copy(Lowerer *l, const char *name, Value value) {
    Value copy = jv_at(l, value.type, jv_declare(l, value.type, name, ROLE_SCRATCH, false));
    jv_write(l, copy.place, value);
    return copy;
}

// ---- The caller's side

// An inner object gets a port on the array, so it must be the same one each time.
static Value check_passing(Lowerer *l, Instance *object, const Declaration *parameter, Value array,
                           Span at) {
    JvVariable **leaves = variables_of(array);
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

// An array of any length fits, even one in a struct.
static bool is_of_kind(const Type *given, const Type *wanted) {
    return given->kind == TYPE_ARRAY && wanted->kind == TYPE_ARRAY
               ? is_of_kind(given->element, wanted->element)
               : jv_same_type(given, wanted);
}

Value jv_argument(Lowerer *l, Instance *object, const Method *method, size_t index,
                  const Node *node) {
    const Declaration *parameter = &method->parameters.items[index];
    const Type *type = jv_declared_type(l->f, method, parameter);
    Value argument = jv_expression(l, node);
    if (type_is_value(type) || type->kind == TYPE_ERROR || is_wrong(argument))
        return jv_convert(l, jv_read(l, argument), type, node->span);
    if (type->kind == TYPE_OBJECT || type->kind == TYPE_VOID)
        return jv_wrong(l, "E6", parameter->type.span, "a parameter cannot be a `%s`", type->name);
    // An array of `float` that hardware uses, or that a struct holds, is fixed point everywhere.
    if (!is_of_kind(argument.type, type) &&
        !is_of_kind(argument.type, jv_resolve_type(l->f, &parameter->type, true)))
        return jv_wrong(l, "E6", node->span, "this is a `%s`, where `%s` is needed",
                        argument.type->name, type->name);
    if (argument.leaves) // it is part of a constant, or of a method's result
        argument = jv_lendable_copy(l, text_copy(l->arena, parameter->name), argument);
    if (object == l->self || !l->is_hardware)
        return argument;
    return argument.port
               ? jv_wrong(l, "E19", node->span,
                          "a stream or a buffer can be handed only to methods of the same class")
               : check_passing(l, object, parameter, argument, node->span);
}

const IrExpr **jv_argument_leaves(Lowerer *l, const Value *arguments, size_t count) {
    VEC(const IrExpr *) leaves = {0};
    for (const Value *argument = arguments; argument < arguments + count; argument++) {
        for (int i = 0; argument->leaves && i < argument->type->leaf_count; i++)
            PUSH(l->arena, leaves, argument->leaves[i]);
        if (!is_reference(*argument) || !is_movable(argument->place))
            continue;
        if (argument->place->subscript)
            PUSH(l->arena, leaves, argument->place->subscript);
        EACH (candidate, argument->place->candidates)
            PUSH(l->arena, leaves, candidate->guard ? candidate->guard : number_of(l, 1, 1));
    }
    return leaves.items;
}

Text jv_routine_key(Front *f, const Method *method, const Value *arguments) {
    Writer key = writer_in_memory(f->arena);
    write_format(&key, "%p", (const void *)method);
    for (const Value *argument = arguments; argument < arguments + method->parameters.count;
         argument++) {
        if (argument->port)
            write_format(&key, " %p", (const void *)argument->port);
        if (!is_reference(*argument))
            continue;
        write_format(&key, " %s %d", argument->type->name, is_movable(argument->place));
        EACH (candidate, argument->place->candidates)
            write_format(&key, ",%p", (void *)candidate->leaves);
    }
    return text_of(writer_string(&key));
}

// ---- The method's side

static const IrExpr *hidden_parameter(Lowerer *l, const Type *type, const char *name,
                                      const char *ending) {
    JvVariable *v = jv_declare(l, type, text_join(l->arena, name, ending), ROLE_LOCAL, true)[0];
    return ir_var(l->arena, &v->var);
}

static Value bind_movable(Lowerer *l, const char *name, Place place) {
    if (place.subscript)
        place.subscript = hidden_parameter(l, jv_integer(l->f, 32, true), name, "_row");
    UNSHARE(l->arena, place.candidates);
    EACH (candidate, place.candidates)
        candidate->guard = hidden_parameter(l, l->f->boolean, name, "_exists");
    return jv_placed(l, place);
}

Value jv_bind_parameter(Lowerer *l, const Declaration *parameter, Value argument) {
    const char *name = text_copy(l->arena, parameter->name);
    if (!argument.leaves)
        return argument.place && is_movable(argument.place) ? bind_movable(l, name, *argument.place)
                                                            : argument;
    Value value = jv_at(l, argument.type, jv_declare(l, argument.type, name, ROLE_LOCAL, true));
    if (jv_is_lent(l, parameter->name, value.type))
        value = jv_lendable_copy(l, name, jv_read(l, value));
    return parameter->is_final ? jv_read_only(l, value, "it is `final`") : value;
}
