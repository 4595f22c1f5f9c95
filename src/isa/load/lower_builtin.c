// The built-in functions of semantics.
#include "isa/load/lower.h"

typedef struct {
    const Node *node;
    size_t count;
    Value arguments[3]; // read, and free of errors
} Call;

static Value unsigned_result(const Call *call, const IrExpr *e) {
    return expr_value(e, false, call->node->span);
}

static Value lower_signed(Lowering *l, const Call *call) {
    return expr_value(sized_expr(l, call->arguments[0]), true, call->node->span);
}

static Value lower_unsigned(Lowering *l, const Call *call) {
    return unsigned_result(call, sized_expr(l, call->arguments[0]));
}

// The first two arguments at one width, and the third, if any, as one bit.
static bool meet(Lowering *l, const Call *call, const IrExpr *operands[3]) {
    Value a = call->arguments[0], b = call->arguments[1];
    if (a.kind == VALUE_NUMBER && b.kind == VALUE_NUMBER)
        return sized_expr(l, a) != NULL;
    int bits = common_type(a, b).bits;
    operands[0] = fit_value(l, a, bits);
    operands[1] = fit_value(l, b, bits);
    operands[2] = call->count > 2 ? fit_value(l, call->arguments[2], 1) : ir_const(l->arena, 1, 0);
    return operands[0] && operands[1] && operands[2];
}

static Value lower_carry(Lowering *l, const Call *call) {
    const IrExpr *x[3];
    if (!meet(l, call, x))
        return (Value){VALUE_ERROR};
    Arena *arena = l->arena;
    const IrExpr *sum = ir_binary(arena, IR_ADD, x[0], x[1]);
    const IrExpr *total = ir_binary(arena, IR_ADD, sum, ir_resize(arena, x[2], sum->bits, false));
    const IrExpr *first = ir_binary(arena, IR_ULT, sum, x[0]);
    if (ir_is_const(x[2], 0))
        return unsigned_result(call, first);
    return unsigned_result(call,
                           ir_binary(arena, IR_OR, first, ir_binary(arena, IR_ULT, total, sum)));
}

static Value lower_borrow(Lowering *l, const Call *call) {
    const IrExpr *x[3];
    if (!meet(l, call, x))
        return (Value){VALUE_ERROR};
    Arena *arena = l->arena;
    const IrExpr *by_one = ir_binary(arena, IR_AND, x[2], ir_binary(arena, IR_EQ, x[0], x[1]));
    return unsigned_result(call,
                           ir_binary(arena, IR_OR, ir_binary(arena, IR_ULT, x[0], x[1]), by_one));
}

// If both steps overflow, the second undoes the first.
static Value lower_overflow_of(Lowering *l, const Call *call, IrOp step, IrOp overflows) {
    const IrExpr *x[3];
    if (!meet(l, call, x))
        return (Value){VALUE_ERROR};
    Arena *arena = l->arena;
    const IrExpr *second = ir_binary(arena, overflows, ir_binary(arena, step, x[0], x[1]),
                                     ir_resize(arena, x[2], x[0]->bits, false));
    return unsigned_result(
        call, ir_binary(arena, IR_XOR, ir_binary(arena, overflows, x[0], x[1]), second));
}

static Value lower_overflow(Lowering *l, const Call *call) {
    return lower_overflow_of(l, call, IR_ADD, IR_ADD_OVERFLOWS);
}

static Value lower_sub_overflow(Lowering *l, const Call *call) {
    return lower_overflow_of(l, call, IR_SUB, IR_SUB_OVERFLOWS);
}

static Value lower_mul_high(Lowering *l, const Call *call) {
    const IrExpr *x[3];
    if (!meet(l, call, x))
        return (Value){VALUE_ERROR};
    bool is_signed = common_type(call->arguments[0], call->arguments[1]).is_signed;
    return expr_value(ir_binary(l->arena, is_signed ? IR_SMULH : IR_UMULH, x[0], x[1]), is_signed,
                      call->node->span);
}

static Value lower_rotate(Lowering *l, const Call *call, IrOp toward, IrOp back) {
    Arena *arena = l->arena;
    const IrExpr *e = sized_expr(l, call->arguments[0]);
    if (!e)
        return (Value){VALUE_ERROR};
    const IrExpr *count = resize_value(l, call->arguments[1], MAX(call->arguments[1].bits, 8));
    const IrExpr *width = ir_const(arena, count->bits, (uint64_t)e->bits);
    count = ir_binary(arena, IR_UREM, count, width);
    const IrExpr *wrapped = ir_binary(arena, back, e, ir_binary(arena, IR_SUB, width, count));
    return unsigned_result(call,
                           ir_binary(arena, IR_OR, ir_binary(arena, toward, e, count), wrapped));
}

static Value lower_rotate_left(Lowering *l, const Call *call) {
    return lower_rotate(l, call, IR_SHL, IR_LSHR);
}

static Value lower_rotate_right(Lowering *l, const Call *call) {
    return lower_rotate(l, call, IR_LSHR, IR_SHL);
}

static Value lower_parity(Lowering *l, const Call *call) {
    const IrExpr *e = sized_expr(l, call->arguments[0]);
    for (int shift = 1; e && shift < e->bits; shift *= 2) {
        e = keep_expr(l, e);
        e = ir_binary(l->arena, IR_XOR, e, ir_slice(l->arena, e, shift, e->bits));
    }
    return unsigned_result(call, e ? ir_resize(l->arena, e, 1, false) : NULL);
}

static Value lower_print(Lowering *l, const Call *call) {
    Value value = call->arguments[0];
    emit_statement(l, (IrStmt){IR_HOST, .span = call->node->span,
                               .value = value.kind == VALUE_NUMBER
                                            ? resize_value(l, value, IR_MAX_BITS)
                                            : value.expr,
                               .service = value.is_signed ? IR_PRINT_SIGNED : IR_PRINT_UNSIGNED});
    return (Value){VALUE_NONE};
}

static Value ask_host(Lowering *l, const Call *call, IrService service, int bits) {
    const IrVar *answer = ir_add_local(l->arena, l->function, "input", bits);
    emit_statement(l,
                   (IrStmt){IR_HOST, .span = call->node->span, .var = answer, .service = service});
    return expr_value(ir_var(l->arena, answer), service == IR_GET_BYTE, call->node->span);
}

static Value lower_get(Lowering *l, const Call *call) {
    return ask_host(l, call, IR_GET_BYTE, 16);
}

static Value lower_ready(Lowering *l, const Call *call) {
    return ask_host(l, call, IR_INPUT_READY, 1);
}

static Value lower_ask(Lowering *l, const Call *call) {
    const IrExpr *question = fit_value(l, call->arguments[0], IR_MAX_BITS);
    const IrVar *answer = ir_add_local(l->arena, l->function, "answer", IR_MAX_BITS);
    if (!question)
        return (Value){VALUE_ERROR};
    emit_statement(
        l, (IrStmt){IR_HOST, .span = call->node->span, answer, question, .service = IR_ASK});
    return expr_value(ir_var(l->arena, answer), false, call->node->span);
}

static Value lower_input(Lowering *l, const Call *call) {
    Value bits = call->arguments[0];
    if (bits.kind != VALUE_NUMBER || bits.number < 1 || bits.number > IR_MAX_BITS)
        return lowering_error(l, bits.span, "expected the number's width, 1..%d", IR_MAX_BITS);
    return ask_host(l, call, IR_INPUT_NUMBER, (int)bits.number);
}

// The functions below take their arguments unread.

static Value lower_width(Lowering *l, const Call *call) {
    Arm unused;
    arm_open(l, &unused);
    const IrExpr *e = sized_expr(l, lower_read(l, call->node->list.items[0]));
    arm_close(l, &unused);
    return e ? number_value(e->bits, call->node->span) : (Value){VALUE_ERROR};
}

static Value lower_index(Lowering *l, const Call *call) {
    Value operand = lower_expr(l, call->node->list.items[0]);
    const IrExpr *code = operand.kind == VALUE_OPERAND ? operand.operand->code : NULL;
    operand = meaning_of(operand);
    if (operand.kind == VALUE_ELEMENT || operand.kind == VALUE_CHOICE)
        code = operand.expr;
    if (code)
        return exact_value(code, call->node->span);
    if (operand.kind == VALUE_ERROR)
        return operand;
    return lowering_error(
        l, call->node->span,
        "`index` takes an operand that names a register, or whose bits are constant");
}

static Value lower_put(Lowering *l, const Call *call) {
    const Node *argument = call->node->list.items[0];
    IrStmt put = {IR_HOST, .span = call->node->span, .service = IR_PUT_BYTE};
    if (argument->kind == NODE_STRING) {
        Text bytes = string_value(l->arena, argument->token);
        for (size_t i = 0; i < bytes.length; i++) {
            put.value = ir_const(l->arena, 8, (unsigned char)bytes.start[i]);
            emit_statement(l, put);
        }
    } else if ((put.value = fit_value(l, lower_read(l, argument), 8))) {
        emit_statement(l, put);
    }
    return (Value){VALUE_NONE};
}

static Value concat_part(Lowering *l, const Node *node, bool *is_assignable) {
    Value part = place_of(lower_expr(l, node));
    if (is_place(part))
        return part;
    *is_assignable = false;
    if (node->kind == NODE_NUMBER && node->token->bits) // as in an encoding
        return expr_value(ir_const(l->arena, node->token->bits, node->token->value), false,
                          node->span);
    return keep_value(l, expr_value(sized_expr(l, read_value(l, part)), false, node->span));
}

static Value lower_concat(Lowering *l, const Call *call) {
    Value *parts = NEW_ARRAY(l->arena, Value, call->count);
    Value row = {VALUE_CONCAT, .span = call->node->span, .parts = parts, .part_count = call->count};
    bool is_assignable = true;
    IrBody *outer = l->body;
    for (size_t i = 0, kept = 0; i < call->count; i++) {
        IrBody effects = {0};
        l->body = &effects;
        parts[i] = concat_part(l, call->node->list.items[i], &is_assignable);
        l->body = outer;
        // Registers and cells so far are read before this part can change them.
        for (; kept < i && ir_body_has_effects(&effects); kept++) {
            if (parts[kept].kind != VALUE_VARIABLE || parts[kept].var->storage != IR_LOCAL)
                parts[kept] = keep_value(l, read_value(l, parts[kept]));
            is_assignable = false;
        }
        emit_statements(l, &effects, call->node->span);
        if (parts[i].kind == VALUE_ERROR)
            return parts[i];
        row.bits += parts[i].bits;
    }
    if (row.bits > IR_MAX_BITS)
        return lowering_error(l, row.span, "this has %d bits; a value has at most %d", row.bits,
                              IR_MAX_BITS);
    return is_assignable ? row : read_value(l, row);
}

static const struct {
    const char *name;
    size_t least, most; // arguments
    Value (*lower)(Lowering *l, const Call *call);
    bool takes_nodes;
} builtins[] = {
    {"signed", 1, 1, lower_signed},
    {"unsigned", 1, 1, lower_unsigned},
    {"carry", 2, 3, lower_carry},
    {"borrow", 2, 3, lower_borrow},
    {"overflow", 2, 3, lower_overflow},
    {"sub_overflow", 2, 3, lower_sub_overflow},
    {"mul_high", 2, 2, lower_mul_high},
    {"rotate_left", 2, 2, lower_rotate_left},
    {"rotate_right", 2, 2, lower_rotate_right},
    {"parity", 1, 1, lower_parity},
    {"print", 1, 1, lower_print},
    {"get", 0, 0, lower_get},
    {"ready", 0, 0, lower_ready},
    {"ask", 1, 1, lower_ask},
    {"input", 1, 1, lower_input},
    {"width", 1, 1, lower_width, true},
    {"index", 1, 1, lower_index, true},
    {"put", 1, 1, lower_put, true},
    {"concat", 1, IR_MAX_BITS, lower_concat, true},
};

const char *builtin_name(size_t index) {
    return index < COUNT(builtins) ? builtins[index].name : NULL;
}

void suggest_builtins(Suggestion *suggestion) {
    for (size_t i = 0; i < COUNT(builtins); i++)
        suggestion_offer(suggestion, text_of(builtins[i].name));
}

static Value lower_conversion(Lowering *l, const Node *node, IntegerType type) {
    if (node->list.count != 1)
        return lowering_error(l, node->span, "a conversion takes one argument");
    if (!check_sign(l, type, node->parts[0]->span))
        return (Value){VALUE_ERROR};
    const IrExpr *e = resize_value(l, lower_read(l, node->list.items[0]), type.bits);
    return expr_value(e, type.sign == 's', node->span);
}

static Value lower_listed(Lowering *l, const Node *node, size_t index) {
    Call call = {node, node->list.count};
    size_t least = builtins[index].least, most = builtins[index].most;
    if (call.count < least || call.count > most)
        return lowering_error(l, node->span, "`%s` takes %s%zu argument%s", builtins[index].name,
                              least == most        ? ""
                              : call.count < least ? "at least "
                                                   : "at most ",
                              call.count < least ? least : most,
                              plural(call.count < least ? least : most));
    if (!builtins[index].takes_nodes) {
        lower_in_order(l, node->list.items, call.count, call.arguments);
        for (size_t i = 0; i < call.count; i++) {
            if (call.arguments[i].kind == VALUE_ERROR)
                return call.arguments[i];
            // Most name an argument twice, which must not double its expression.
            if (call.arguments[i].kind == VALUE_EXPR && call.arguments[i].expr->op > IR_VAR)
                call.arguments[i] = keep_value(l, call.arguments[i]);
        }
    }
    return builtins[index].lower(l, &call);
}

bool lower_builtin(Lowering *l, const Node *call, Value *result) {
    const Token *name = call->parts[0]->token;
    IntegerType type;
    if (parse_integer_type(name->text, &type)) {
        *result = lower_conversion(l, call, type);
        return true;
    }
    for (size_t i = 0; i < COUNT(builtins); i++)
        if (token_is(name, builtins[i].name)) {
            *result = lower_listed(l, call, i);
            return true;
        }
    return false;
}
