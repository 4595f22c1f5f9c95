// The methods of streams and buffers.
#include "jv/front/lower.h"

typedef Value PortMethod(Lowerer *l, const Port *port, const Type *element, const Node *call);

static Value unpacked(Lowerer *l, const Port *port, const Type *element, const IrExpr *e) {
    return jv_cast(l, scalar(l, port->channel->element, e), element, l->span);
}

static Value more(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    (void)element, (void)call;
    return scalar(l, l->f->boolean, jv_use_channel(l, ROUTINE_MORE, port->channel, NULL));
}

static Value read_next(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    if (l->f->options->checks)
        jv_check(l, more(l, port, element, call).leaves[0], "read past the end of input");
    return unpacked(l, port, element, jv_use_channel(l, ROUTINE_READ, port->channel, NULL));
}

static Value past(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    Value age = jv_index_value(l, call->items.items[0]);
    uint64_t window = (uint64_t)object_of(l->self)->window;
    if (is_wrong(age))
        return age;
    if (!l->is_dead && is_constant(age) && age.leaves[0]->value >= window)
        return jv_wrong(l, "E8", call->items.items[0]->span,
                        "this lies outside the window, which holds %d; raise `WINDOW`",
                        (int)window);
    const IrExpr *k = jv_once(l, age.leaves[0]), *guard = jv_guard(l, k, number_of(l, 32, window)),
                 *zero = number_of(l, port->channel->element->bits, 0);
    jv_check(l, guard, "index outside the window");
    k = ir_resize(l->arena, k, 32, false);
    const IrExpr *sample =
        window ? jv_use_channel(l, ROUTINE_PAST, port->channel,
                                guard ? ir_select(l->arena, guard, k, number_of(l, 32, 0)) : k)
               : zero;
    return unpacked(l, port, element, guard ? ir_select(l->arena, guard, sample, zero) : sample);
}

static Value argument_as(Lowerer *l, const Node *node, const Type *type) {
    return jv_convert(l, jv_value(l, node), type, node->span);
}

static Value write_next(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    Value value = jv_cast(l, argument_as(l, call->items.items[0], element), port->channel->element,
                          call->span);
    if (!is_wrong(value))
        jv_use_channel(l, ROUTINE_WRITE, port->channel, value.leaves[0]);
    return (Value){l->f->nothing};
}

static const IrExpr *held(const Lowerer *l, const Port *port) {
    return ir_resize(l->arena, ir_var(l->arena, &port->length->var), 32, false);
}

static Value length(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    (void)element, (void)call;
    return scalar(l, jv_integer(l->f, 32, true), held(l, port));
}

static Value overflow(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    (void)element, (void)call;
    return scalar(l, l->f->boolean, ir_var(l->arena, &port->overflow->var));
}

static Value element_at(Lowerer *l, const Port *port, const Type *element, const Node *node) {
    Value index = jv_index_value(l, node);
    if (is_wrong(index))
        return index;
    const IrExpr *i = jv_once(l, index.leaves[0]);
    const IrExpr *guard =
        jv_guard(l, i, port->is_input ? held(l, port) : number_of(l, 32, (uint64_t)port->size));
    jv_check(l, guard, "index outside its buffer");
    Value array = jv_at(l, jv_array_of(l->f, element, port->size, false), port->elements);
    bool is_outside = i->op == IR_CONST && i->value >= (uint64_t)port->size;
    return jv_element(l, array, is_outside ? number_of(l, 32, 0) : i,
                      is_outside ? number_of(l, 1, 0) : guard);
}

static Value get(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    return jv_read(l, element_at(l, port, element, call->items.items[0]));
}

static Value put(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    Value place = element_at(l, port, element, call->items.items[0]);
    place = jv_before(l, place, call->items.items[1]);
    Value value = argument_as(l, call->items.items[1], element);
    if (!is_wrong(place) && !is_wrong(value))
        jv_write(l, place.place, value);
    return (Value){l->f->nothing};
}

static Value set_length(Lowerer *l, const Port *port, const Type *element, const Node *call) {
    (void)element;
    Value n = jv_index_value(l, call->items.items[0]);
    if (is_wrong(n))
        return n;
    const IrExpr *wanted = jv_once(l, jv_clamp(l, n, port->length->type).leaves[0]),
                 *size = number_of(l, wanted->bits, (uint64_t)port->size);
    jv_emit(l, (IrStmt){IR_ASSIGN, .var = &port->length->var,
                        ir_select(l->arena, apply(l, IR_ULT, size, wanted), size, wanted)});
    return (Value){l->f->nothing};
}

enum { OF_OUTPUT = 1, OF_INPUT = 2 };

static const struct {
    TypeKind kind;
    const char *name;
    size_t count;
    int sides;
    PortMethod *lower;
} methods[] = {
    {TYPE_STREAM, "more", 0, OF_INPUT, more},
    {TYPE_STREAM, "read", 0, OF_INPUT, read_next},
    {TYPE_STREAM, "past", 1, OF_INPUT, past},
    {TYPE_STREAM, "write", 1, OF_OUTPUT, write_next},
    {TYPE_BUFFER, "length", 0, OF_INPUT, length},
    {TYPE_BUFFER, "overflow", 0, OF_INPUT, overflow},
    {TYPE_BUFFER, "get", 1, OF_INPUT | OF_OUTPUT, get},
    {TYPE_BUFFER, "put", 2, OF_OUTPUT, put},
    {TYPE_BUFFER, "setLength", 1, OF_OUTPUT, set_length},
};

Value jv_call_port(Lowerer *l, Value port, const Node *call) {
    Suggestion suggestion = {call->name};
    for (size_t i = 0; i < COUNT(methods); i++) {
        if (methods[i].kind != port.type->kind)
            continue;
        suggestion_offer(&suggestion, text_of(methods[i].name));
        if (!text_is(call->name, methods[i].name))
            continue;
        if (!(methods[i].sides & (port.port->is_input ? OF_INPUT : OF_OUTPUT)))
            return jv_wrong(l, "E10", call->span, "this is the %s, so it has no `%s`",
                            port.port->is_input ? "input" : "output", methods[i].name);
        return jv_takes(l, call, methods[i].count)
                   ? methods[i].lower(l, port.port, port.type->element, call)
                   : (Value){l->f->error};
    }
    return jv_wrong(l, "E3", call->token->span, "a `%s` has no method `%.*s`%s", port.type->name,
                    TEXT_ARGS(call->name), suggestion_hint(l->arena, &suggestion));
}
