// Statements, and the bodies of methods.
#include "jv/front/lower.h"

static bool can_complete(const IrBody *body);

static bool lets_control_pass(const IrStmt *s) {
    switch (s->kind) {
    case IR_IF: return can_complete(&s->body) || can_complete(&s->otherwise);
    case IR_BLOCK: return jv_breaks_to(&s->body, s->label) || can_complete(&s->body);
    case IR_LOOP: return jv_breaks_to(&s->body, s->label);
    default: return s->kind != IR_BREAK && s->kind != IR_RETURN;
    }
}

static bool can_complete(const IrBody *body) {
    EACH (statement, *body)
        if (!lets_control_pass(statement))
            return false;
    return true;
}

static const char *why_unassignable(Value target) {
    if (target.object || target.port || (target.place && !type_is_value(target.type)))
        return "arrays, objects and streams are never assigned as a whole";
    return target.place ? target.place->fixity : "it is a constant, or no variable";
}

static void assign(Lowerer *l, const Node *node) {
    const Binding *field = jv_own_field(l, node->parts[0]);
    if (field && field->maker == node->parts[1]) {
        jv_make(l, field);
        return;
    }
    Value target = jv_expression(l, node->parts[0]);
    const char *why = is_wrong(target) ? NULL : why_unassignable(target);
    if (why && node->parts[1]->kind == NODE_NEW && is_wrong(jv_expression(l, node->parts[1])))
        return;
    if (why)
        target = jv_wrong(l, "E10", node->parts[0]->span, "this cannot be assigned: %s", why);
    target = jv_before(l, target, node->parts[1]);
    Value old = node->name.length ? jv_before(l, jv_read(l, target), node->parts[1]) : target;
    Value value = jv_value(l, node->parts[1]);
    if (node->name.length)
        value = jv_binary(l, node->name, old, value, node->span);
    // `v op= e` keeps the low bits, even where it happens to be constant.
    value = (node->name.length && value.type->kind == target.type->kind ? jv_cast : jv_convert)(
        l, value, target.type, node->parts[1]->span);
    if (!is_wrong(value))
        jv_write(l, target.place, value);
}

static void branch(Lowerer *l, const Node *node) {
    Nest branch;
    bool was_dead = l->is_dead;
    const IrExpr *test = jv_condition(l, node->parts[0]);
    jv_begin_if(l, &branch, test);
    l->is_dead = was_dead || ir_is_const(test, 0);
    jv_statement(l, node->parts[1]);
    l->body = &branch.statement.otherwise;
    l->is_dead = was_dead || ir_is_const(test, 1);
    jv_statement(l, node->parts[2]);
    l->is_dead = was_dead;
    jv_end(l, &branch);
}

// By item: for a `case`, whether the subject has its value.
static const IrExpr **case_tests(Lowerer *l, const Node *node, Value subject) {
    const IrExpr **tests = NEW_ARRAY(l->arena, const IrExpr *, node->items.count);
    Map seen = {0};
    for (size_t i = 0; i < node->items.count; i++) {
        const Node *label = node->items.items[i];
        Value value = label->kind == NODE_CASE && label->parts[0]
                          ? jv_index_value(l, label->parts[0])
                          : subject,
              same = subject;
        if (label->kind != NODE_CASE || !jv_balance(l, &same, &value, label->span))
            continue;
        if (label->parts[0] && !is_constant(value)) {
            jv_wrong(l, "E9", label->parts[0]->span, "a `case` needs a constant");
            continue;
        }
        Text key = text_of(
            label->parts[0]
                ? wide_decimal(l->arena, sign_extend(value.leaves[0]->value, value.type->bits))
                : "default");
        if (map_get(&seen, key))
            jv_wrong(l, "E3", label->span, "the `switch` has this label already");
        map_put(l->arena, &seen, key, label);
        tests[i] = label->parts[0] ? apply(l, IR_EQ, same.leaves[0], value.leaves[0]) : NULL;
    }
    return tests;
}

// Whether any of the tests from `first` up to `end` holds.
static const IrExpr *any_of(Lowerer *l, const IrExpr **tests, size_t first, size_t end) {
    if (end - first <= 1)
        return end > first && tests[first] ? tests[first] : number_of(l, 1, 0);
    return apply(l, IR_OR, any_of(l, tests, first, (first + end) / 2),
                 any_of(l, tests, (first + end) / 2, end));
}

// Each group of statements runs if the subject came in at it, or at one that falls into it. Those
// that came in earlier and did not fall through have left by then.
static void lower_groups(Lowerer *l, const Nodes *items, const IrExpr **tests) {
    const IrExpr *has_come = number_of(l, 1, 0);
    bool has_default = false, takes_others = false;
    for (size_t i = 0; i < items->count;) {
        size_t first = i;
        for (; i < items->count && items->items[i]->kind == NODE_CASE; i++)
            takes_others |= !items->items[i]->parts[0];
        has_default |= takes_others;
        const IrExpr *later = has_default ? any_of(l, tests, i, items->count) : NULL;
        has_come = takes_others || (later && ir_is_const(later, 0))
                       ? ir_unary(l->arena, IR_NOT, later)
                       : apply(l, IR_OR, jv_once(l, has_come), any_of(l, tests, first, i));
        Nest group;
        jv_begin_if(l, &group, has_come);
        for (; i < items->count && items->items[i]->kind != NODE_CASE; i++)
            jv_statement(l, items->items[i]);
        bool falls = can_complete(l->body);
        has_come = falls ? has_come : number_of(l, 1, 0);
        takes_others &= falls;
        jv_end(l, &group);
    }
}

static void choose_case(Lowerer *l, const Node *node) {
    const IrExpr **tests = case_tests(l, node, jv_keep_value(l, jv_index_value(l, node->parts[0])));
    int outer_label = l->break_label;
    Nest block;
    l->break_label = jv_begin_block(l, &block, node->span);
    lower_groups(l, &node->items, tests);
    l->break_label = outer_label;
    jv_end(l, &block);
}

static void leave(Lowerer *l, const Node *node) {
    int label = node->kind == NODE_BREAK ? l->break_label : l->continue_label;
    if (label < 0)
        jv_wrong(l, "E1", node->span, "there is no loop%s round this",
                 node->kind == NODE_BREAK ? " or `switch`" : "");
    else
        jv_emit(l, (IrStmt){IR_BREAK, .label = label});
}

static void give_result(Lowerer *l, const Node *node) {
    Value value = {l->f->error};
    if ((l->result->kind == TYPE_VOID) != !node->parts[0] && l->result->kind != TYPE_ERROR)
        jv_wrong(l, "E6", node->span,
                 node->parts[0] ? "this method is `%s`, so it gives no value"
                                : "this must give a `%s`",
                 l->result->name);
    else if (node->parts[0])
        value = jv_convert(l, jv_value(l, node->parts[0]), l->result, node->parts[0]->span);
    for (size_t i = 0; i < l->routine->results.count && value.leaves; i++)
        jv_emit(
            l, (IrStmt){IR_ASSIGN, .var = &l->routine->results.items[i]->var, value.leaves[i + 1]});
    jv_emit(l, (IrStmt){IR_RETURN, .value = value.leaves ? value.leaves[0] : NULL});
}

void jv_statement(Lowerer *l, const Node *node) {
    if (!node)
        return;
    l->span = node->span;
    switch (node->kind) {
    case NODE_BLOCK:
        EACH (item, node->items)
            jv_statement(l, *item);
        break;
    case NODE_ASSIGN: assign(l, node); break;
    case NODE_IF: branch(l, node); break;
    case NODE_LOOP: jv_loop(l, node); break;
    case NODE_SWITCH: choose_case(l, node); break;
    case NODE_BREAK:
    case NODE_CONTINUE: leave(l, node); break;
    case NODE_RETURN: give_result(l, node); break;
    default: jv_expression(l, node);
    }
}

static Value declare_local(Lowerer *l, const Declaration *local) {
    const Type *type = jv_resolve_type(l->f, &local->type, is_fixed_here(l));
    if (!type_is_value(type))
        return type->kind == TYPE_ERROR
                   ? (Value){type}
                   : jv_wrong(l, "E2", local->span,
                              "a local is a number, a boolean or a struct; make this `%s` a field",
                              type->name);
    const char *name = text_copy(l->arena, local->name);
    Value variable = jv_is_lent(l, local->name, type)
                         ? jv_lendable_copy(l, name, jv_zero(l, type))
                         : jv_at(l, type, jv_declare(l, type, name, ROLE_LOCAL, false));
    Value first = local->value ? jv_convert(l, jv_value(l, local->value), type, local->value->span)
                               : (Value){l->f->error};
    if (local->is_final && is_constant(first))
        return first;
    if (!is_wrong(first))
        jv_write(l, variable.place, first);
    return local->is_final ? jv_read_only(l, variable, "it is `final`") : variable;
}

void jv_method_body(Lowerer *l) {
    const Method *method = l->method;
    EACH (local, method->locals) {
        l->span = local->span;
        if (map_get(&l->locals, local->name))
            jv_wrong(l, "E3", local->span, "there is already a `%.*s` here",
                     TEXT_ARGS(local->name));
        map_put(l->arena, &l->locals, local->name,
                CLONE(l->arena, Binding, declare_local(l, local), local));
    }
    jv_statement(l, method->body);
    if (type_is_value(l->result) && can_complete(l->body))
        jv_wrong(l, "E6", method->end, "`%.*s` can get here without a `return`",
                 TEXT_ARGS(method->head.name));
}
