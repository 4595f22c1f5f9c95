// Builds functions and their statements, folding as it goes.
#include "ir/ir.h"

static const IrVar *add_variable(Arena *arena, IrVars *list, IrStorage storage, const char *name,
                                 int bits) {
    PUSH(arena, *list,
         CLONE(arena, IrVar, .name = name, .bits = bits, .storage = storage,
               .index = (int)list->count));
    return LAST(*list);
}

const IrVar *ir_add_parameter(Arena *arena, IrFunction *function, const char *name, int bits) {
    return add_variable(arena, &function->parameters, IR_PARAMETER, name, bits);
}

const IrVar *ir_add_local(Arena *arena, IrFunction *function, const char *name, int bits) {
    return add_variable(arena, &function->locals, IR_LOCAL, name, bits);
}

bool ir_body_leaves(const IrBody *body) {
    if (!body->count)
        return false;
    const IrStmt *last = &LAST(*body);
    if (last->kind == IR_IF)
        return ir_body_leaves(&last->otherwise) && ir_body_leaves(&last->body);
    return last->kind == IR_BREAK || last->kind == IR_RETURN || last->kind == IR_HALT ||
           last->kind == IR_FAULT;
}

static bool breaks_to(const IrBody *body, int label) {
    EACH (statement, *body) {
        if (statement->kind == IR_BREAK && statement->label == label)
            return true;
        if (ir_has_bodies(statement) &&
            (breaks_to(&statement->body, label) || breaks_to(&statement->otherwise, label)))
            return true;
    }
    return false;
}

static void append_all(Arena *arena, IrBody *body, const IrBody *more) {
    EACH (statement, *more)
        if (!ir_body_leaves(body))
            PUSH(arena, *body, *statement);
}

static void append_block(Arena *arena, IrBody *body, IrStmt block) {
    if (block.body.count && LAST(block.body).kind == IR_BREAK &&
        LAST(block.body).label == block.label)
        block.body.count--;
    if (breaks_to(&block.body, block.label))
        PUSH(arena, *body, block);
    else
        append_all(arena, body, &block.body);
}

static void fold_register_store(IrStmt *store) {
    const IrArray *array = store->array;
    if (array->kind != IR_REGISTERS || store->subscript->op != IR_CONST ||
        store->subscript->value >= array->count || !array->variables[store->subscript->value])
        return;
    store->kind = IR_ASSIGN;
    store->var = array->variables[store->subscript->value];
}

static bool does_nothing(const IrStmt *statement) {
    if (statement->kind == IR_IF)
        return !statement->body.count && !statement->otherwise.count;
    if (statement->kind != IR_ASSIGN)
        return false;
    return statement->var->is_fixed ||
           (statement->value->op == IR_VAR && statement->value->var == statement->var);
}

void ir_append(Arena *arena, IrBody *body, IrStmt statement) {
    if (statement.kind == IR_STORE)
        fold_register_store(&statement);
    if (ir_body_leaves(body) || does_nothing(&statement))
        return;
    if (statement.kind == IR_IF && statement.value->op == IR_CONST)
        append_all(arena, body, statement.value->value ? &statement.body : &statement.otherwise);
    else if (statement.kind == IR_BLOCK)
        append_block(arena, body, statement);
    else
        PUSH(arena, *body, statement);
}

bool ir_body_has_effects(const IrBody *body) {
    EACH (s, *body) {
        if (s->kind == IR_STORE || s->kind == IR_HOST || (s->var && s->var->storage == IR_GLOBAL) ||
            (ir_has_bodies(s) &&
             (ir_body_has_effects(&s->body) || ir_body_has_effects(&s->otherwise))))
            return true;
    }
    return false;
}
