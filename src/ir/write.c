// Writes an expression of the structured IR as text.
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
