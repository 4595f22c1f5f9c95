// Names and expressions. Effects become statements in the order of the source.
#include <inttypes.h>

#include "jv/front/lower.h"

static Value literal(Lowerer *l, const JvToken *token) {
    if (token->kind == JV_STRING)
        return jv_wrong(l, "E2", token->span,
                        "a string can only be the first argument of `vprint`, `set` or `get`");
    if (token->kind == JV_REAL)
        return jv_real_constant(l, l->f->ieee[token->bits == 64], token->real);
    return scalar(l, jv_integer(l->f, token->bits, token->bits > 16),
                  number_of(l, token->bits, token->integer));
}

static Value bound_value(Lowerer *l, const Binding *binding, Span at) {
    if (binding->value.type)
        return binding->value;
    return jv_wrong(l, "E9", at, "`%.*s` has no value yet, and a constant is needed here",
                    TEXT_ARGS(binding->declaration->name));
}

// With no type if there is none.
static Value field_of(Lowerer *l, Class *class, Instance *object, Text name, Span at) {
    const Binding *binding = jv_find_static(l->f, class, name);
    if (!binding && !map_get(&class->fields, name))
        return (Value){0};
    binding = binding ? binding : object ? map_get(&object_of(object)->bindings, name) : NULL;
    return binding ? bound_value(l, binding, at)
                   : jv_wrong(l, "E9", at,
                              "`%.*s` belongs to an object, and only a static can stand here",
                              TEXT_ARGS(name));
}

// A local has no value while the shape of its object is being found.
static Value local_value(Lowerer *l, Binding *local, Span at) {
    const Declaration *declaration = local->declaration;
    if (local->value.type || local->maker)
        return bound_value(l, local, at);
    if (!declaration->is_final || !declaration->value)
        return jv_wrong(l, "E9", at, "a constant is needed here, so `%.*s` must be `final`",
                        TEXT_ARGS(declaration->name));
    if (!jv_descend(l->f, at))
        return (Value){l->f->error};
    local->maker = declaration->value;
    local->value = jv_convert(l, jv_value(l, local->maker),
                              jv_resolve_type(l->f, &declaration->type, false), declaration->span);
    l->f->depth--;
    return local->value;
}

static Value named(Lowerer *l, const Node *node) {
    Text name = node->name;
    Binding *local = map_get(&l->locals, name);
    if (local)
        return local_value(l, local, node->span);
    if (text_is(name, "true") || text_is(name, "false"))
        return scalar(l, l->f->boolean, number_of(l, 1, *name.start == 't'));
    if (text_is(name, "this") && this_of(l))
        return (Value){l->class->type, .object = l->self};
    Value value = field_of(l, l->class, this_of(l), name, node->span);
    value = value.type ? value : jv_predefined(l, name);
    Class *class = value.type ? NULL : jv_find_class(l->f, name);
    if (value.type || class)
        return class ? (Value){l->f->nothing, .class = class} : value;
    if (jv_names_java_class(name))
        return jv_wrong(l, "E2", node->span, "Java's library is not part of JavaVerilog%s",
                        text_is(name, "Math")     ? "; write `sin(x)` and `PI`, as in C"
                        : text_is(name, "System") ? "; print with `vprint`"
                                                  : "");
    Suggestion suggestion = {name};
    if (!diags_are_full(l->f->diags)) {
        map_suggest(&l->locals, &suggestion);
        map_suggest(&l->class->fields, &suggestion);
    }
    return jv_wrong(l, "E3", node->span, "nothing is named `%.*s`%s", TEXT_ARGS(name),
                    suggestion_hint(l->arena, &suggestion));
}

static Value member_of_object(Lowerer *l, Value whole, const Node *node) {
    Class *class = whole.class ? whole.class : whole.object->class;
    const Declaration *field = map_get(&class->fields, node->name);
    if (field && !field->is_static && !field->is_final && whole.object && whole.object != l->self) {
        if (l->is_hardware)
            return jv_wrong(l, "E19", node->span,
                            "hardware code reaches an inner object only through its methods; give "
                            "`%s` one that uses `%.*s`",
                            class->name, TEXT_ARGS(node->name));
        if (class->kind == CLASS_CORE && !field->is_public)
            return jv_wrong(l, "E3", node->span, "`%.*s` is not public in the core `%s`",
                            TEXT_ARGS(node->name), class->name);
    }
    return field_of(l, class, whole.object, node->name, node->span);
}

static Value member(Lowerer *l, const Node *node) {
    Value whole = jv_expression(l, node->parts[0]), part = {0};
    Suggestion suggestion = {node->name};
    if (is_wrong(whole))
        return whole;
    if (whole.class || whole.object) {
        part = member_of_object(l, whole, node);
        if (!part.type && !diags_are_full(l->f->diags))
            map_suggest(&(whole.class ? whole.class : whole.object->class)->fields, &suggestion);
    }
    if (whole.type->kind == TYPE_ARRAY && text_is(node->name, "length"))
        return scalar(l, jv_integer(l->f, 32, true),
                      number_of(l, 32, (uint64_t)whole.type->length));
    EACH (candidate, whole.type->members) {
        if (text_is(node->name, candidate->name))
            return jv_member(l, whole, *candidate);
        suggestion_offer(&suggestion, text_of(candidate->name));
    }
    return part.type ? part
                     : jv_wrong(l, "E3", node->token->span, "`%s` has no `%.*s`%s",
                                whole.class ? whole.class->name : whole.type->name,
                                TEXT_ARGS(node->name), suggestion_hint(l->arena, &suggestion));
}

Value jv_index_value(Lowerer *l, const Node *node) {
    Value index = jv_value(l, node);
    if (index.type->kind == TYPE_INTEGER && !type_is_wide(index.type))
        return jv_cast(l, index, jv_promoted(l->f, index.type), node->span);
    return is_wrong(index) ? index
                           : jv_wrong(l, type_is_wide(index.type) ? "E5" : "E6", node->span,
                                      "this must be an integer of at most 64 bits, and is a `%s`",
                                      index.type->name);
}

int64_t jv_constant_in(Lowerer *l, const Node *node, const char *code, const char *what,
                       int64_t least, int64_t most) {
    Value value = jv_index_value(l, node);
    if (is_wrong(value))
        return least;
    if (!is_constant(value)) {
        jv_wrong(l, "E9", node->span,
                 "%s must be a constant: made of literals, statics, a constructor's parameters and "
                 "what is `final`",
                 what);
        return least;
    }
    Wide number = jv_integer_of(value.type, value.leaves[0]->value);
    if (number >= least && number <= most)
        return (int64_t)number;
    if (!l->is_dead)
        jv_wrong(l, code, node->span, "%s must be %" PRId64 " to %" PRId64 ", and is %s", what,
                 least, most, wide_decimal(l->arena, number));
    return least;
}

static Value bit_range(Lowerer *l, Value whole, const Node *node) {
    int bits = whole.type->bits, width = 1;
    size_t errors = l->f->diags->errors;
    if (whole.type->kind != TYPE_INTEGER && whole.type->kind != TYPE_FIXED &&
        !(whole.type->kind == TYPE_IEEE && l->is_hardware))
        return jv_wrong(l, "E6", node->span, "a `%s` has neither elements nor bits to select",
                        whole.type->name);
    Value position;
    if (node->kind == NODE_RANGE && *node->name.start == ':') {
        int64_t high = jv_constant_in(l, node->parts[1], "E8", "the high bit", 0, bits - 1);
        int64_t low = errors < l->f->diags->errors
                          ? 0
                          : jv_constant_in(l, node->parts[2], "E8",
                                           "the low bit, which comes second,", 0, high);
        position = scalar(l, jv_integer(l->f, 32, true), number_of(l, 32, (uint64_t)low));
        width = (int)(high - low + 1);
    } else {
        position = jv_index_value(l, node->parts[1]);
        width =
            node->parts[2] ? (int)jv_constant_in(l, node->parts[2], "E8", "the width", 1, bits) : 1;
        if (!l->is_dead && is_constant(position) &&
            position.leaves[0]->value > (uint64_t)(bits - width))
            jv_wrong(l, "E8", node->span, "these bits lie outside a `%s`, whose highest is %d",
                     whole.type->name, bits - 1);
    }
    return is_wrong(position) || errors < l->f->diags->errors
               ? (Value){l->f->error}
               : jv_bit_range(l, whole, position, width);
}

static Value selection(Lowerer *l, const Node *node) {
    Value whole = jv_expression(l, node->parts[0]);
    whole = jv_before(l, whole, node->parts[1]);
    if (is_wrong(whole) || whole.type->kind != TYPE_ARRAY || node->kind == NODE_RANGE)
        return is_wrong(whole) ? whole : bit_range(l, whole, node);
    Value index = jv_index_value(l, node->parts[1]);
    return is_wrong(index) ? index : jv_index(l, whole, index, node->parts[1]->span);
}

// After an error it is unknown, so that both ways get checked.
static const IrExpr *as_condition(Lowerer *l, Value value, Span at) {
    Value test = jv_convert(l, value, l->f->boolean, at);
    return is_wrong(test)
               ? ir_var(l->arena, &jv_declare(l, l->f->boolean, "t", ROLE_WIRE, false)[0]->var)
               : test.leaves[0];
}

const IrExpr *jv_condition(Lowerer *l, const Node *node) {
    return as_condition(l, jv_value(l, node), node->span);
}

// An operand that may be skipped, with its statements set aside.
typedef struct {
    Value value;
    IrBody body;
} Arm;

// That of a test with that outcome.
static Arm lower_arm(Lowerer *l, const Node *node, const IrExpr *test, bool outcome) {
    IrBody *outer = l->body;
    bool was_dead = l->is_dead;
    Arm arm = {0};
    l->body = &arm.body;
    l->is_dead |= ir_is_const(test, !outcome);
    arm.value = jv_value(l, node);
    l->is_dead = was_dead;
    l->body = outer;
    return arm;
}

static bool is_harmless(const IrBody *body) {
    EACH (statement, *body) {
        const Routine *callee = callee_of(statement);
        if (callee ? callee->kind != ROUTINE_REAL && callee->kind != ROUTINE_PAST &&
                         !(callee->is_common && callee->is_function)
                   : statement->kind != IR_ASSIGN)
            return false;
    }
    return true;
}

// One of two values, by a test. Only the statements of the arm that is chosen run.
static Value join_arms(Lowerer *l, const IrExpr *test, Arm arms[2]) {
    IrBody *outer = l->body;
    if (test->op == IR_CONST || (is_harmless(&arms[0].body) && is_harmless(&arms[1].body))) {
        for (int i = 0; i < 2; i++)
            EACH (statement, arms[i].body)
                if (!ir_is_const(test, (uint64_t)i))
                    jv_emit(l, *statement);
        return jv_select(l, test, arms[0].value, arms[1].value);
    }
    Value result =
        jv_at(l, arms->value.type, jv_declare(l, arms->value.type, "t", ROLE_WIRE, false));
    for (int i = 0; i < 2; i++) {
        l->body = &arms[i].body;
        jv_write(l, result.place, arms[i].value);
    }
    l->body = outer;
    jv_emit(l, (IrStmt){IR_IF, .value = test, .body = arms[0].body, arms[1].body});
    return jv_read(l, result);
}

static Value logic(Lowerer *l, const Node *node) {
    bool is_or = *node->name.start == '|';
    const IrExpr *first = jv_condition(l, node->parts[0]);
    Arm arms[2] = {0};
    arms[is_or] = lower_arm(l, node->parts[1], first, !is_or);
    const IrExpr *second = as_condition(l, arms[is_or].value, node->parts[1]->span);
    if (!arms[is_or].body.count)
        return scalar(l, l->f->boolean, apply(l, is_or ? IR_OR : IR_AND, first, second));
    arms[is_or].value = scalar(l, l->f->boolean, second);
    arms[!is_or].value = scalar(l, l->f->boolean, number_of(l, 1, is_or));
    return join_arms(l, first, arms);
}

static const Type *type_of_choice(Lowerer *l, const IrExpr *test, Value yes, Value no, Span at) {
    IrBody *outer = l->body, unused = {0};
    if (!type_is_number(yes.type) && type_is_value(yes.type) && jv_same_type(yes.type, no.type))
        return yes.type;
    l->body = &unused;
    bool are_numbers = jv_balance(l, &yes, &no, at);
    l->body = outer;
    return !are_numbers                               ? l->f->error
           : is_fixed_here(l) && test->op != IR_CONST ? jv_fixed_twin(l->f, yes.type)
                                                      : yes.type;
}

static Value choice(Lowerer *l, const Node *node) {
    const IrExpr *test = jv_condition(l, node->parts[0]);
    IrBody *outer = l->body;
    Arm arms[2];
    for (int i = 0; i < 2; i++)
        arms[i] = lower_arm(l, node->parts[i + 1], test, i == 0);
    const Type *type = type_of_choice(l, test, arms[0].value, arms[1].value, node->span);
    for (int i = 0; i < 2; i++) {
        l->body = &arms[i].body;
        arms[i].value = jv_cast(l, arms[i].value, type, node->span);
    }
    l->body = outer;
    return type->kind == TYPE_ERROR ? (Value){type} : join_arms(l, test, arms);
}

static Value binary(Lowerer *l, const Node *node) {
    if (text_is(node->name, "&&") || text_is(node->name, "||"))
        return logic(l, node);
    Value left = jv_before(l, jv_value(l, node->parts[0]), node->parts[1]);
    return jv_binary(l, node->name, left, jv_value(l, node->parts[1]), node->span);
}

static Value new_struct(Lowerer *l, const Node *node) {
    const Type *type =
        node->kind == NODE_NEW ? jv_resolve_type(l->f, &node->type, true) : l->f->nothing;
    if (type->kind == TYPE_STRUCT)
        return node->items.count ? jv_wrong(l, "E6", node->span,
                                            "a struct has no constructor that takes arguments")
                                 : jv_zero(l, type);
    return type->kind == TYPE_ERROR
               ? (Value){type}
               : jv_wrong(
                     l, "E11", node->span,
                     "an array or an object is made once for its field: in its declaration, in the "
                     "constructor, or at the top level of `open()`");
}

Value jv_expression(Lowerer *l, const Node *node) {
    enum { MOST_WORK = 1 << 22 };
    if (l->f->work > MOST_WORK)
        return l->f->diags->errors ? (Value){l->f->error}
                                   : jv_wrong(l, "E20", node->span,
                                              "the core has more than %d operations", MOST_WORK);
    switch (node->kind) {
    case NODE_LITERAL: return literal(l, node->token);
    case NODE_NAME: return named(l, node);
    case NODE_MEMBER: return member(l, node);
    case NODE_CALL: return jv_call(l, node);
    case NODE_INDEX:
    case NODE_RANGE: return selection(l, node);
    case NODE_CAST:
        return jv_cast(l, jv_value(l, node->parts[0]),
                       jv_resolve_type(l->f, &node->type, is_fixed_here(l)), node->span);
    case NODE_UNARY: return jv_unary(l, node->name, jv_value(l, node->parts[0]), node->span);
    case NODE_BINARY: return binary(l, node);
    case NODE_CHOICE: return choice(l, node);
    default: return new_struct(l, node);
    }
}

Value jv_value(Lowerer *l, const Node *node) {
    return jv_read(l, jv_expression(l, node));
}
