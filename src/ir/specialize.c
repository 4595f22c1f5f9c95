// Substitutes arguments into a function and folds the result.
#include "ir/ir.h"

typedef struct {
    int assignments;
    const IrExpr *constant; // its value throughout, if that is known
} Local;

typedef struct {
    Arena *arena;
    const IrExpr *const *arguments;
    Local *locals;
} Specializer;

static void count_assignments(Specializer *s, const IrBody *body) {
    EACH (statement, *body) {
        if (statement->var && statement->var->storage == IR_LOCAL)
            s->locals[statement->var->index].assignments++;
        if (ir_has_bodies(statement)) {
            count_assignments(s, &statement->body);
            count_assignments(s, &statement->otherwise);
        }
    }
}

static const IrExpr *substitute(Specializer *s, const IrExpr *e) {
    if (e->op == IR_VAR && e->var->storage != IR_GLOBAL) {
        int index = e->var->index;
        const IrExpr *known =
            e->var->storage == IR_PARAMETER ? s->arguments[index] : s->locals[index].constant;
        return known ? known : e;
    }
    const IrExpr *operands[3] = {0};
    bool has_changed = false;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++) {
        operands[i] = substitute(s, e->operands[i]);
        has_changed |= operands[i] != e->operands[i];
    }
    return has_changed ? ir_rebuild(s->arena, e, operands) : e;
}

const IrExpr *ir_substitute(Arena *arena, const IrExpr *e, const IrExpr *const *arguments) {
    return substitute(&(Specializer){arena, arguments}, e);
}

static const IrExpr *const *substitute_arguments(Specializer *s, const IrStmt *call) {
    size_t count = call->callee->parameters.count;
    const IrExpr **arguments = NEW_ARRAY(s->arena, const IrExpr *, count);
    for (size_t i = 0; i < count; i++)
        arguments[i] = substitute(s, call->arguments[i]);
    return arguments;
}

// A local has no value before it is assigned, so one that is assigned only a constant is that.
static bool becomes_constant(Specializer *s, const IrStmt *statement) {
    if (statement->kind != IR_ASSIGN || statement->var->storage != IR_LOCAL)
        return false;
    Local *local = &s->locals[statement->var->index];
    if (local->assignments == 1 && statement->value->op == IR_CONST)
        local->constant = statement->value;
    return local->constant != NULL;
}

static IrBody specialize_body(Specializer *s, const IrBody *body) {
    IrBody result = {0};
    EACH (original, *body) {
        IrStmt statement = *original;
        if (statement.value)
            statement.value = substitute(s, statement.value);
        if (statement.kind == IR_STORE)
            statement.subscript = substitute(s, statement.subscript);
        if (statement.kind == IR_CALL)
            statement.arguments = substitute_arguments(s, original);
        if (ir_has_bodies(&statement)) {
            bool is_if = statement.kind == IR_IF;
            if (!is_if || !ir_is_const(statement.value, 0))
                statement.body = specialize_body(s, &original->body);
            if (is_if && !ir_is_const(statement.value, 1))
                statement.otherwise = specialize_body(s, &original->otherwise);
        }
        if (!becomes_constant(s, &statement))
            ir_append(s->arena, &result, statement);
    }
    return result;
}

IrBody ir_specialize(Arena *arena, const IrFunction *function, const IrExpr *const *arguments) {
    Specializer s = {arena, arguments, NEW_ARRAY(arena, Local, function->locals.count)};
    count_assignments(&s, &function->body);
    return specialize_body(&s, &function->body);
}
