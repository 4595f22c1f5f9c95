// Writes the structured IR as text.
#include <inttypes.h>

#include "ir/ir.h"

static void write_var(Writer *out, const IrVar *var) {
    write_string(out, var->name);
    if (var->storage == IR_LOCAL)
        write_format(out, ".%d", var->index);
}

static void write_element(Writer *out, const IrArray *array, int bits, const IrExpr *subscript) {
    write_string(out, array->name);
    if (bits != array->bits)
        write_format(out, ".u%d", bits);
    write_char(out, '[');
    ir_write_expr(out, subscript);
    write_char(out, ']');
}

static void write_list(Writer *out, const IrExpr *const *items, size_t count) {
    write_char(out, '(');
    for (size_t i = 0; i < count; i++) {
        write_string(out, i ? ", " : "");
        ir_write_expr(out, items[i]);
    }
    write_char(out, ')');
}

void ir_write_expr(Writer *out, const IrExpr *e) {
    if (e->op == IR_CONST) {
        write_format(out, e->value < 256 ? "%" PRIu64 : "0x%" PRIX64, e->value);
    } else if (e->op == IR_VAR) {
        write_var(out, e->var);
    } else if (e->op == IR_LOAD) {
        write_element(out, e->array, e->bits, e->operands[0]);
    } else {
        write_string(out, ir_ops[e->op].name);
        if (e->op == IR_ZEXT || e->op == IR_SEXT || e->op == IR_TRUNC)
            write_signed(out, e->bits);
        write_list(out, e->operands, (size_t)ir_ops[e->op].operand_count);
    }
}

static void write_head(Writer *out, const IrStmt *statement) {
    static const char *const services[] = {
        [IR_PRINT_UNSIGNED] = "print",
        [IR_PRINT_SIGNED] = "print_signed",
        [IR_PUT_BYTE] = "put",
        [IR_GET_BYTE] = "get",
        [IR_INPUT_NUMBER] = "input",
        [IR_INPUT_READY] = "ready",
        [IR_AWAIT_INPUT] = "await",
        [IR_TAKE_STEP] = "step",
        [IR_ASK] = "ask",
    };
    switch (statement->kind) {
    case IR_ASSIGN: write_char(out, '='); break;
    case IR_STORE:
        write_element(out, statement->array, statement->value->bits, statement->subscript);
        write_string(out, " =");
        break;
    case IR_IF: write_string(out, statement->is_rare ? "if rarely" : "if"); break;
    case IR_BLOCK: write_format(out, "block %d", statement->label); break;
    case IR_LOOP: write_format(out, "loop %d", statement->label); break;
    case IR_BREAK: write_format(out, "break %d", statement->label); break;
    case IR_CALL:
        write_format(out, "%s%s", statement->var ? "= " : "", statement->callee->name);
        write_list(out, statement->arguments, statement->callee->parameters.count);
        break;
    case IR_RETURN: write_string(out, "return"); break;
    case IR_HOST:
        write_format(out, "%s%s", statement->var ? "= " : "", services[statement->service]);
        break;
    case IR_HALT: write_string(out, "halt"); break;
    case IR_FAULT: write_format(out, "fault %s", statement->fault->name); break;
    }
}

void ir_write_body(Writer *out, const IrBody *body, int indent) {
    EACH (statement, *body) {
        write_format(out, "%*s", indent, "");
        if (statement->var) {
            write_var(out, statement->var);
            write_char(out, ' ');
        }
        write_head(out, statement);
        if (statement->value) {
            write_char(out, ' ');
            ir_write_expr(out, statement->value);
        }
        write_char(out, '\n');
        if (statement->kind == IR_IF || statement->kind == IR_BLOCK || statement->kind == IR_LOOP)
            ir_write_body(out, &statement->body, indent + 2);
        if (statement->kind == IR_IF && statement->otherwise.count) {
            write_format(out, "%*selse\n", indent, "");
            ir_write_body(out, &statement->otherwise, indent + 2);
        }
    }
}
