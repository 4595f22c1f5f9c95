// `vprint`
#include "jv/front/lower.h"

static bool has_effect(const IrStmt *statement, const void *context) {
    const Routine *callee = callee_of(statement);
    if (callee)
        return callee->kind == ROUTINE_READ || callee->kind == ROUTINE_WRITE ||
               jv_any_statement(&callee->function.body, has_effect, context);
    return statement->kind == IR_STORE ||
           (statement->kind == IR_ASSIGN && variable_of(statement->var)->role >= ROLE_FIELD);
}

static Value printed(Lowerer *l, const Node *node, char letter) {
    Value value = jv_value(l, node);
    TypeKind kind = value.type->kind;
    if (is_wrong(value))
        return value;
    if (type_is_wide(value.type))
        return jv_wrong(l, "E5", node->span,
                        "`vprint` takes at most 64 bits at a time; print bit ranges");
    if (letter == 'f' ? kind != TYPE_FIXED && kind != TYPE_IEEE
                      : kind != TYPE_BOOLEAN && kind != TYPE_INTEGER &&
                            !(letter == 'x' && kind == TYPE_FIXED))
        return jv_wrong(l, "E6", node->span, "`%%%c` does not print a `%s`", letter,
                        value.type->name);
    return kind == TYPE_IEEE && is_fixed_here(l)
               ? jv_cast(l, value, jv_fixed_twin(l->f, value.type), node->span)
               : value;
}

static void call_print(Lowerer *l, const Node *call, const char *format) {
    const Type **types = NEW_ARRAY(l->arena, const Type *, call->items.count);
    const IrExpr **leaves = NEW_ARRAY(l->arena, const IrExpr *, call->items.count);
    size_t count = 0;
    for (const char *at = strchr(format, '%'); at; at = strchr(at + 2, '%')) {
        if (!at[1] || !strchr("dxf%", at[1])) {
            jv_wrong(l, "E6", call->items.items[0]->span,
                     "a format has only `%%d`, `%%x`, `%%f` and `%%%%`");
            return;
        }
        if (at[1] == '%' || ++count >= call->items.count)
            continue;
        Value value = printed(l, call->items.items[count], at[1]);
        if (is_wrong(value))
            return;
        types[count - 1] = value.type;
        leaves[count - 1] = value.leaves[0];
    }
    if (jv_any_statement(l->body, has_effect, NULL))
        jv_wrong(l, "E6", call->span,
                 "the arguments of `vprint` may have no side effects, since it can be turned off");
    if (!jv_takes(l, call, count + 1))
        return;
    Routine *print = jv_intrinsic(l, ROUTINE_PRINT, NULL, types, count);
    print->text = format;
    jv_call_routine(l, print, leaves);
}

Value jv_print(Lowerer *l, const Node *call) {
    const Node *format = call->items.count ? call->items.items[0] : call;
    if (format->kind != NODE_LITERAL || format->token->kind != JV_STRING)
        return jv_wrong(l, "E6", format->span, "`vprint` starts with a format between quotes");
    bool is_on = jv_reserved(l->f, l->class, "VERBOSE", 0, 1,
                             jv_reserved(l->f, l->f->top_class, "VERBOSE", 0, 1, 0));
    Nest branch;
    jv_begin_if(l, &branch, number_of(l, 1, is_on));
    call_print(l, call, format->token->text.start);
    jv_end(l, &branch);
    return (Value){l->f->nothing};
}
