// The state of a lowering, and the widths and conversions of its values.
#include "isa/load/lower.h"

bool parse_integer_type(Text name, IntegerType *type) {
    uint64_t bits;
    if (name.length < 2 || !strchr("usi", *name.start) || name.start[1] == '0' ||
        !read_digits((Text){name.start + 1, name.length - 1}, 10, &bits) || bits > IR_MAX_BITS)
        return false;
    *type = (IntegerType){(int)bits, *name.start};
    return true;
}

void lowering_open(Lowering *l, Loader *loader, const char *name, Span span) {
    IrFunction *function = CLONE(loader->arena, IrFunction, .name = name, .span = span);
    *l = (Lowering){loader, loader->arena, function, &function->body, .done_label = -1};
}

void add_address_parameters(Lowering *l) {
    static const char *const names[PARAMETER_FIELDS] = {"here", "next", "after_next"};
    for (size_t i = 0; i < COUNT(names); i++)
        ir_add_parameter(l->arena, l->function, names[i], l->loader->machine->pc_bits);
    l->has_addresses = true;
}

const IrFunction *close_with_result(Lowering *l, const IrExpr *result) {
    if (!result)
        return NULL;
    l->function->result_bits = result->bits;
    emit_statement(l, (IrStmt){IR_RETURN, .value = result});
    return l->function;
}

Value lowering_error(Lowering *l, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    diag_report(l->loader->diags, SEVERITY_ERROR, at, format, values);
    va_end(values);
    l->has_failed = true;
    return (Value){VALUE_ERROR};
}

void bind_name(Lowering *l, Text name, Value value) {
    l->scope = CLONE(l->loader->scratch, Scope, l->scope, name, value);
}

void emit_statement(Lowering *l, IrStmt statement) {
    ir_append(l->arena, l->body, statement);
}

void emit_assignment(Lowering *l, const IrVar *var, const IrExpr *e) {
    emit_statement(l, (IrStmt){IR_ASSIGN, .var = var, .value = e});
}

void emit_if(Lowering *l, const IrExpr *test, IrStmt statement) {
    IrBody body = {0};
    ir_append(l->arena, &body, statement);
    emit_statement(l, (IrStmt){IR_IF, .value = test, .body = body});
}

void emit_statements(Lowering *l, const IrBody *statements, Span at) {
    EACH (statement, *statements)
        if (take_step(l, at)) // each enclosing expression moves it once more
            emit_statement(l, *statement);
}

Value number_value(Wide number, Span span) {
    int bits = number < 0 ? bits_needed((uint64_t)~number) + 1 : bits_needed((uint64_t)number);
    return (Value){VALUE_NUMBER, MIN(bits, IR_MAX_BITS), number < 0, true, span, .number = number};
}

Value expr_value(const IrExpr *expr, bool is_signed, Span span) {
    if (!expr)
        return (Value){VALUE_ERROR};
    return (Value){VALUE_EXPR, expr->bits, is_signed, false, span, .expr = expr};
}

Value exact_value(const IrExpr *expr, Span span) {
    return (Value){VALUE_EXPR, expr->bits, false, true, span, .expr = expr};
}

Value read_value(Lowering *l, Value value) {
    if (value.kind == VALUE_OPERAND) {
        if (value.operand->function)
            return lowering_error(l, value.span,
                                  "this operand takes arguments; call it with `(...)`");
        Value meaning = value.operand->meaning;
        meaning.span = value.span;
        if (meaning.kind == VALUE_NONE)
            return lowering_error(
                l, value.span, "an alternative of this operand has no meaning; give it `=> ...`");
        return read_value(l, meaning);
    }
    if (value.kind == VALUE_NONE)
        return lowering_error(l, value.span, "this gives no value");
    if (!is_place(value))
        return value;
    Value read = expr_value(read_place(l, value), value.is_signed, value.span);
    read.may_have_wrapped = value.may_have_wrapped;
    return read;
}

static const char TEMPORARY_NAME[] = "t";

const IrVar *add_temporary(Lowering *l, int bits) {
    return ir_add_local(l->arena, l->function, TEMPORARY_NAME, bits);
}

const IrExpr *keep_expr(Lowering *l, const IrExpr *e) {
    if (l->is_pure)
        return keep_pure(l, e);
    if (reads_only_parameters(e) || (e->op == IR_VAR && e->var->name == TEMPORARY_NAME))
        return e;
    const IrVar *copy = add_temporary(l, e->bits);
    emit_assignment(l, copy, e);
    return ir_var(l->arena, copy);
}

Value keep_value(Lowering *l, Value value) {
    if (value.kind == VALUE_EXPR)
        value.expr = keep_expr(l, value.expr);
    return value;
}

// Redoes exact arithmetic at a smaller width, where that gives the same low bits.
static const IrExpr *narrow(Arena *arena, const IrExpr *e, int bits) {
    const IrExpr *const *operands = e->operands;
    switch (e->op) {
    case IR_NOT:
    case IR_NEG: return ir_unary(arena, e->op, narrow(arena, operands[0], bits));
    case IR_SHL: return ir_binary(arena, e->op, narrow(arena, operands[0], bits), operands[1]);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
        return ir_binary(arena, e->op, narrow(arena, operands[0], bits),
                         narrow(arena, operands[1], bits));
    case IR_SELECT:
        return ir_select(arena, operands[0], narrow(arena, operands[1], bits),
                         narrow(arena, operands[2], bits));
    default: return ir_resize(arena, e, bits, false);
    }
}

const IrExpr *resize_value(Lowering *l, Value value, int bits) {
    if (value.kind == VALUE_ERROR)
        return NULL;
    if (value.kind == VALUE_NUMBER)
        return ir_const(l->arena, bits, (uint64_t)value.number);
    if (value.is_exact && bits < value.expr->bits)
        return narrow(l->arena, value.expr, bits);
    return ir_resize(l->arena, value.expr, bits, value.is_signed);
}

const IrExpr *fit_value(Lowering *l, Value value, int bits) {
    if (value.kind == VALUE_NUMBER &&
        (value.number < -((Wide)1 << (bits - 1)) || value.number > bit_mask(bits))) {
        lowering_error(l, value.span, "%s does not fit in the %d bit%s of what it meets here",
                       wide_decimal(l->arena, value.number), bits, plural((uint64_t)bits));
        diag_note(l->loader->diags, (Span){0},
                  "to work in more bits, convert first, as in `u16(A)`");
        return NULL;
    }
    if (value.kind == VALUE_EXPR && value.bits > bits) {
        lowering_error(l, value.span,
                       "this has %d bits, but only %d fit%s; write `u%d(...)` to keep the low ones",
                       value.bits, bits, bits == 1 ? "s" : "", bits);
        return NULL;
    }
    return resize_value(l, value, bits);
}

const IrExpr *sized_expr(Lowering *l, Value value) {
    if (value.kind != VALUE_NUMBER)
        return resize_value(l, value, value.bits);
    const char *number = wide_decimal(l->arena, value.number);
    lowering_error(l, value.span, "%s has no width here; write, say, `u8(%s)`", number, number);
    return NULL;
}

const IrExpr *test_value(Lowering *l, Value value) {
    if (value.kind == VALUE_NUMBER)
        return ir_const(l->arena, 1, value.number != 0);
    return value.kind == VALUE_ERROR ? NULL : ir_is_nonzero(l->arena, value.expr);
}

Value common_type(Value a, Value b) {
    Value type = {VALUE_EXPR, MAX(a.bits, b.bits), a.is_signed || b.is_signed,
                  a.is_exact && b.is_exact};
    if (type.is_exact)
        return type;
    int a_bits = a.kind == VALUE_NUMBER ? 0 : a.bits, b_bits = b.kind == VALUE_NUMBER ? 0 : b.bits;
    type.bits = MAX(a_bits, b_bits);
    type.is_signed = (a.is_signed && a_bits == type.bits) || (b.is_signed && b_bits == type.bits);
    return type;
}
