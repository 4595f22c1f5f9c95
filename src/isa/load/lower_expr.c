// Lowers expressions: names, subscripts, calls and the order of evaluation.
#include "isa/load/lower.h"

enum { MAX_LOWERING_STEPS = 4000000, MAX_LOWERING_DEPTH = 2 * MAX_NESTING };

bool take_step(Lowering *l, Span at) {
    size_t steps = ++l->loader->lowering_steps;
    if (l->depth > MAX_LOWERING_DEPTH)
        lowering_error(l, at, "with its functions expanded, this is nested more than %d deep",
                       MAX_LOWERING_DEPTH);
    else if (steps == MAX_LOWERING_STEPS)
        lowering_error(l, at, "with functions and loops expanded, the semantics pass %d operations",
                       MAX_LOWERING_STEPS);
    l->has_failed |= steps >= MAX_LOWERING_STEPS;
    return l->depth <= MAX_LOWERING_DEPTH && steps < MAX_LOWERING_STEPS;
}

void take_no_more_steps(Lowering *l) {
    l->loader->lowering_steps = MAX_LOWERING_STEPS;
}

static const Scope *find_in_scope(const Scope *scope, Text name) {
    while (scope && !text_equal(scope->name, name))
        scope = scope->outer;
    return scope;
}

static Value variable_value(const IrVar *var, Span span) {
    return (Value){VALUE_VARIABLE, var->bits, .span = span, .var = var};
}

static Symbol *find_global(Lowering *l, const Token *name, bool is_called) {
    Suggestion suggestion = {.wrong = name->text};
    if (!lookup_symbol(l->loader, name)) {
        for (const Scope *scope = l->scope; scope; scope = scope->outer)
            suggestion_offer(&suggestion, scope->name);
        if (is_called)
            suggest_builtins(&suggestion);
    }
    Symbol *symbol = find_symbol(l->loader, name, is_called ? "function" : "name", &suggestion);
    l->has_failed |= !symbol;
    return symbol;
}

static Value lower_global(Lowering *l, const Node *node) {
    const Symbol *symbol = find_global(l, node->token, false);
    if (!symbol)
        return (Value){VALUE_ERROR};
    switch (symbol->kind) {
    case SYMBOL_CONST: return number_value(symbol->number, node->span);
    case SYMBOL_REGISTER: return variable_value(&symbol->reg->var, node->span);
    case SYMBOL_ALIAS: return expand_body(l, symbol->alias, NULL);
    case SYMBOL_ARRAY:
    case SYMBOL_SPACE:
        return lowering_error(l, node->span, "`%s` needs a subscript, as in `%s[0]`", symbol->name,
                              symbol->name);
    case SYMBOL_FUNCTION:
        return lowering_error(l, node->span, "`%s` is a function; call it as `%s(...)`",
                              symbol->name, symbol->name);
    default:
        return lowering_error(l, node->span, "`%s` is an operand type, not a value", symbol->name);
    }
}

// A machine's name hides a built-in one, but not from a device, which is written for any machine.
static bool hides_builtin(const Symbol *symbol, const Token *name) {
    return symbol && (!name->owner || symbol->declaration->is_member);
}

static Value lower_name(Lowering *l, const Node *node) {
    const Scope *scope = find_in_scope(l->scope, node->token->text);
    if (scope)
        return scope->value;
    bool is_here = token_is(node->token, "here");
    if (is_here || token_is(node->token, "next")) {
        if (!l->has_addresses)
            return lowering_error(l, node->span, "there is no instruction here to have an address");
        const IrVar *var = l->function->parameters.items[is_here ? PARAMETER_HERE : PARAMETER_NEXT];
        return expr_value(ir_var(l->arena, var), false, node->span);
    }
    if (token_is(node->token, "cycles"))
        return lowering_error(
            l, node->span,
            "cycles can only be added to, as in `cycles += 1`; their count is `now`");
    Value time;
    if (!hides_builtin(lookup_symbol(l->loader, node->token), node->token) &&
        lower_time_name(l, node, &time))
        return time;
    return lower_global(l, node);
}

static Value lower_member(Lowering *l, const Node *node) {
    Value whole = lower_expr(l, node->parts[0]);
    if (whole.kind == VALUE_ERROR)
        return whole;
    const Scope *member =
        whole.kind == VALUE_OPERAND ? find_in_scope(whole.operand->scope, node->token->text) : NULL;
    if (!member)
        return lowering_error(l, node->token->span, "there is no operand `%.*s` in this",
                              TEXT_ARGS(node->token->text));
    return member->value;
}

static Value slice_value(Lowering *l, Value whole, const IrExpr *low, int bits, Span span) {
    if (is_place(whole))
        return (Value){VALUE_SLICE,
                       bits,
                       .span = span,
                       .expr = keep_expr(l, low),
                       .parts = arena_copy(l->arena, &whole, sizeof whole),
                       .part_count = 1};
    const IrExpr *e = resize_value(l, whole, whole.is_exact ? IR_MAX_BITS : whole.bits);
    e = ir_resize(l->arena, ir_binary(l->arena, IR_LSHR, e, low), bits, false);
    return expr_value(e, false, span);
}

// The value whose bits are taken, read unless it is a place.
static Value lower_whole(Lowering *l, const Node *node) {
    Value whole = place_of(lower_expr(l, node));
    return is_place(whole) ? whole : read_value(l, whole);
}

static Value constant_slice(Lowering *l, Value whole, Wide high, Wide low, Span span) {
    bool is_plain_operand = whole.kind == VALUE_EXPR && whole.expr->bits == whole.bits;
    int width = whole.is_exact && !is_plain_operand ? IR_MAX_BITS : whole.bits;
    if (low < 0 || high < low || high >= width)
        return lowering_error(
            l, span, "the value has the bits [%d:0]; name some, the highest first", width - 1);
    return slice_value(l, whole, ir_const(l->arena, 8, (uint64_t)low), (int)(high - low) + 1, span);
}

static Value lower_slice(Lowering *l, const Node *node) {
    Value whole = lower_whole(l, node->parts[0]);
    Wide high, low;
    if (whole.kind == VALUE_ERROR || !lower_constant(l, node->parts[1], &high) ||
        !lower_constant(l, node->parts[2], &low))
        return (Value){VALUE_ERROR};
    return constant_slice(l, whole, high, low, node->span);
}

static Value lower_bit(Lowering *l, const Node *node) {
    Value whole = lower_whole(l, node->parts[0]);
    Value position = lower_read(l, node->parts[1]);
    if (whole.kind == VALUE_ERROR || position.kind == VALUE_ERROR)
        return (Value){VALUE_ERROR};
    if (position.kind == VALUE_NUMBER)
        return constant_slice(l, whole, position.number, position.number, node->span);
    return slice_value(l, whole, position.expr, 1, node->span);
}

// The memory, view, file or table that `node` names, if it names one.
static const Symbol *find_subscriptable(Lowering *l, const Node *node) {
    if (node->kind != NODE_NAME || find_in_scope(l->scope, node->token->text) ||
        !lookup_symbol(l->loader, node->token))
        return NULL;
    const Symbol *symbol = find_global(l, node->token, false);
    return symbol && (symbol->kind == SYMBOL_SPACE || symbol->kind == SYMBOL_ARRAY) ? symbol : NULL;
}

static Value lower_subscript(Lowering *l, const Node *node) {
    const Node *base = node->parts[0];
    const Token *type_name = base->kind == NODE_MEMBER ? base->token : NULL;
    const Symbol *symbol = find_subscriptable(l, type_name ? base->parts[0] : base);
    if (!symbol)
        return lower_bit(l, node);
    Value subscript = lower_read(l, node->parts[1]);
    if (symbol->kind == SYMBOL_ARRAY && !type_name)
        return subscript_array(l, symbol->array, subscript, node->span);
    if (symbol->kind == SYMBOL_ARRAY)
        return lowering_error(l, base->span, "only a memory can be read at another width");
    int cell_bits = symbol->space->memory->cells.bits;
    IntegerType type = {cell_bits, 'u'};
    if (type_name && (!parse_integer_type(type_name->text, &type) || type.bits % cell_bits))
        return lowering_error(l, type_name->span, "expected a type of whole cells, such as `u%d`",
                              cell_bits * 2 <= IR_MAX_BITS ? cell_bits * 2 : cell_bits);
    if (!check_sign(l, type, base->span))
        return (Value){VALUE_ERROR};
    return subscript_space(l, symbol->space, subscript, type, node->span);
}

static Value lower_call(Lowering *l, const Node *node) {
    const Node *callee = node->parts[0];
    bool is_global = callee->kind == NODE_NAME && !find_in_scope(l->scope, callee->token->text);
    if (is_global) {
        const Symbol *symbol = lookup_symbol(l->loader, callee->token);
        Value result;
        if ((!hides_builtin(symbol, callee->token) ||
             !token_is(symbol->declaration->keyword, "func")) &&
            lower_builtin(l, node, &result))
            return result;
        symbol = find_global(l, callee->token, true);
        if (!symbol)
            return (Value){VALUE_ERROR};
        if (symbol->kind == SYMBOL_FUNCTION)
            return expand_call(l, symbol->function, NULL, node);
    } else {
        Value value = lower_expr(l, callee);
        if (value.kind == VALUE_ERROR)
            return value;
        if (value.kind == VALUE_OPERAND && value.operand->function)
            return expand_call(l, value.operand->function, value.operand->scope, node);
    }
    return lowering_error(l, callee->span, "this is not a function");
}

void lower_in_order(Lowering *l, const Node *const *nodes, size_t count, Value *values) {
    IrBody *outer = l->body;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        IrBody effects = {0};
        l->body = &effects;
        values[i] = lower_read(l, nodes[i]);
        l->body = outer;
        for (; effects.count && kept < i; kept++)
            values[kept] = keep_value(l, values[kept]);
        emit_statements(l, &effects, nodes[i]->span);
    }
}

typedef struct {
    IrBody effects;
    Value value;
} Outcome;

static Outcome lower_outcome(Lowering *l, const Node *node) {
    Arm arm;
    arm_open(l, &arm);
    Value value = lower_read(l, node);
    return (Outcome){arm_close(l, &arm), value};
}

// `test ? yes : no`, where only the chosen side has its effects.
static Value choose(Lowering *l, const IrExpr *test, Outcome yes, Outcome no, Span span) {
    if (yes.value.kind == VALUE_ERROR || no.value.kind == VALUE_ERROR)
        return (Value){VALUE_ERROR};
    Value result = common_type(yes.value, no.value);
    int bits = result.is_exact ? IR_MAX_BITS : result.bits;
    const IrExpr *a = fit_value(l, yes.value, bits), *b = fit_value(l, no.value, bits);
    if (!a || !b)
        return (Value){VALUE_ERROR};
    result.span = span;
    if (yes.effects.count || no.effects.count) {
        const IrVar *var = add_temporary(l, bits);
        ir_append(l->arena, &yes.effects, (IrStmt){IR_ASSIGN, .var = var, .value = a});
        ir_append(l->arena, &no.effects, (IrStmt){IR_ASSIGN, .var = var, .value = b});
        emit_statement(
            l, (IrStmt){IR_IF, .value = test, .body = yes.effects, .otherwise = no.effects});
        result.expr = ir_var(l->arena, var);
    } else {
        result.expr = ir_select(l->arena, test, a, b);
    }
    return result;
}

static Value lower_conditional(Lowering *l, const Node *node) {
    const IrExpr *test = test_value(l, lower_read(l, node->parts[0]));
    if (!test)
        return (Value){VALUE_ERROR};
    if (test->op == IR_CONST)
        return lower_expr(l, node->parts[test->value ? 1 : 2]);
    Outcome yes = lower_outcome(l, node->parts[1]);
    return choose(l, test, yes, lower_outcome(l, node->parts[2]), node->span);
}

static Value lower_logical(Lowering *l, const Node *node) {
    bool is_both = node->operation == BINARY_BOTH;
    note_range_test(l, node);
    const IrExpr *left = test_value(l, lower_read(l, node->parts[0]));
    if (left && ir_is_const(left, !is_both))
        return number_value(!is_both, node->span);
    Outcome rest = lower_outcome(l, node->parts[1]);
    const IrExpr *right = test_value(l, rest.value);
    if (!left || !right)
        return (Value){VALUE_ERROR};
    if (!rest.effects.count)
        return expr_value(ir_binary(l->arena, is_both ? IR_AND : IR_OR, left, right), false,
                          node->span);
    rest.value = expr_value(right, false, node->span);
    Outcome settled = {.value = number_value(!is_both, node->span)};
    return choose(l, left, is_both ? rest : settled, is_both ? settled : rest, node->span);
}

static Value lower_by_kind(Lowering *l, const Node *node) {
    Value operands[2];
    switch (node->kind) {
    case NODE_NUMBER: return number_value(node->token->value, node->span);
    case NODE_NAME: return lower_name(l, node);
    case NODE_MEMBER: return lower_member(l, node);
    case NODE_UNARY:
        return lower_unary(l, *node->token->text.start, lower_read(l, node->parts[0]), node->span);
    case NODE_BINARY:
        if (node->operation >= BINARY_BOTH)
            return lower_logical(l, node);
        lower_in_order(l, node->parts, 2, operands);
        if (!check_operands(l, node, operands))
            return (Value){VALUE_ERROR};
        return lower_binary(l, node->operation, operands[0], operands[1], node->span);
    case NODE_CONDITIONAL: return lower_conditional(l, node);
    case NODE_CALL: return lower_call(l, node);
    case NODE_SUBSCRIPT: return lower_subscript(l, node);
    case NODE_SLICE: return lower_slice(l, node);
    default:
        return lowering_error(l, node->span, "a string is not a value; a character is written 'A'");
    }
}

Value lower_expr(Lowering *l, const Node *node) {
    l->depth++;
    Value value = take_step(l, node->span) ? lower_by_kind(l, node) : (Value){VALUE_ERROR};
    l->depth--;
    value.span = node->span;
    return value;
}

Value lower_read(Lowering *l, const Node *node) {
    return read_value(l, lower_expr(l, node));
}

bool lower_constant(Lowering *l, const Node *node, Wide *number) {
    Value value = lower_read(l, node);
    if (value.kind == VALUE_NUMBER)
        *number = value.number;
    else if (value.kind == VALUE_EXPR && value.expr->op == IR_CONST)
        *number = value.is_signed ? (Wide)sign_extend(value.expr->value, value.expr->bits)
                                  : (Wide)value.expr->value;
    else if (value.kind == VALUE_EXPR)
        value = lowering_error(l, node->span, "this must be a constant");
    return value.kind != VALUE_ERROR;
}
