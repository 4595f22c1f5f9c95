#include "codegen/target/pc_fields.h"

// That a field has the code of this register.
typedef struct {
    int field;
    const IrVar *named; // NULL if the test is of something else
} CodeTest;

static CodeTest code_test(const Form *form, const IrExpr *test) {
    const IrExpr *code = test->operands[0], *number = test->operands[1];
    if (test->op != IR_EQ || code->op != IR_VAR || code->var->storage != IR_PARAMETER ||
        code->var->index < PARAMETER_FIELDS || number->op != IR_CONST)
        return (CodeTest){-1};
    int field = code->var->index - PARAMETER_FIELDS;
    const IrArray *file = form->fields.items[field].type->registers_with_pc;
    return (CodeTest){field,
                      file && number->value < file->count ? file->variables[number->value] : NULL};
}

static size_t count_registers(const Form *form, int field, bool counts_fixed) {
    const IrArray *file = form->fields.items[field].type->registers_with_pc;
    size_t count = 0;
    for (uint64_t code = 0; code < file->count; code++)
        count += file->variables[code] && (counts_fixed || !file->variables[code]->is_fixed);
    return count;
}

static bool is_value_of(const IrExpr *e, const IrVar *var) {
    return (e->op == IR_VAR && e->var == var) || (var->is_fixed && ir_is_const(e, var->initial));
}

int field_read_by(const Form *form, const IrExpr *e) {
    int field = -1;
    size_t count = 1; // the last needs no test
    for (; e->op == IR_SELECT; e = e->operands[2], count++) {
        CodeTest test = code_test(form, e->operands[0]);
        if (!test.named || (field >= 0 && test.field != field) ||
            !is_value_of(e->operands[1], test.named))
            return -1;
        field = test.field;
    }
    return field >= 0 && count == count_registers(form, field, true) ? field : -1;
}

FieldWrite field_written_by(const Form *form, const IrBody *body, size_t first) {
    FieldWrite write = {-1};
    size_t count = 0;
    for (size_t i = first; i < body->count && body->items[i].kind == IR_IF; i++) {
        const IrStmt *choice = &body->items[i], *assignment = choice->body.items;
        CodeTest test = code_test(form, choice->value);
        if (!test.named || choice->otherwise.count || (i > first && test.field != write.field))
            break;
        write.field = test.field;
        if (test.named->is_fixed)
            continue;
        if (choice->body.count != 1 || assignment->kind != IR_ASSIGN ||
            assignment->var != test.named)
            break;
        write.value = assignment->value;
        write.length = i + 1 - first;
        if (++count == count_registers(form, write.field, false))
            return write;
    }
    return (FieldWrite){-1};
}
