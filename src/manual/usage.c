#include "manual/usage.h"

Usage usage_new(Arena *arena, const Machine *machine) {
    return (Usage){.writes_register = NEW_ARRAY(arena, bool, machine->registers.count)};
}

static void add_expression(Usage *usage, const IrExpr *e) {
    if (!e)
        return;
    if (e->op == IR_VAR && e->var->storage == IR_PARAMETER)
        usage->reads_parameter[e->var->index] = true;
    usage->reads_memory |= e->op == IR_LOAD && e->array->kind == IR_MEMORY;
    for (int i = 0; i < ir_ops[e->op].operand_count; i++)
        add_expression(usage, e->operands[i]);
}

static void add_body(Usage *usage, const IrBody *body) {
    EACH (statement, *body) {
        add_expression(usage, statement->value);
        if (statement->var && statement->var->storage == IR_GLOBAL)
            usage->writes_register[statement->var->index] = true;
        if (statement->kind == IR_STORE) {
            usage->writes_memory |= statement->array->kind == IR_MEMORY;
            add_expression(usage, statement->subscript);
        }
        if (statement->kind == IR_IF || statement->kind == IR_BLOCK || statement->kind == IR_LOOP) {
            add_body(usage, &statement->body);
            add_body(usage, &statement->otherwise);
        }
    }
}

void usage_add(Usage *usage, const Form *form) {
    if (form->semantics)
        add_body(usage, &form->semantics->body);
}

size_t family_end(const Forms *forms, size_t first) {
    size_t end = first + 1;
    while (end < forms->count && forms->items[end]->span.offset == forms->items[first]->span.offset)
        end++;
    return end;
}
