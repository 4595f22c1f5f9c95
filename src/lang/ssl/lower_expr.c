// Lowers SSL's expressions. Those of the IR have no effects, so a call becomes a
// statement, and what was evaluated before it waits in a temporary.
#include "lang/ssl/lower.h"

// Passes over the IR recurse on expressions, so deeper ones are cut up.
enum { MAX_DEPTH = 24 };

typedef struct {
    const IrExpr *e;
    int depth;
} Value;

static Value lower(SslLowering *l, const SslExpr *e);

static const IrVar *new_temporary(SslLowering *l) {
    SslScope *scope = &l->scope;
    if (scope->temporaries_in_use == scope->temporaries.count)
        PUSH(l->scratch, scope->temporaries,
             ir_add_local(l->arena, scope->function, "t", SSL_WORD_BITS));
    return scope->temporaries.items[scope->temporaries_in_use++];
}

// The value as it is now, safe from later calls.
static Value keep(SslLowering *l, Value value) {
    if (value.e->op == IR_CONST || (value.e->op == IR_VAR && value.e->var->storage != IR_GLOBAL))
        return value;
    const IrVar *copy = new_temporary(l);
    ssl_emit(l, (IrStmt){IR_ASSIGN, .var = copy, .value = value.e});
    return (Value){ir_var(l->arena, copy)};
}

static Value deepen(SslLowering *l, const IrExpr *e, int operand_depth) {
    Value value = {ir_resize(l->arena, e, SSL_WORD_BITS, false), operand_depth + 1};
    return value.depth < MAX_DEPTH ? value : keep(l, value);
}

static Value zero(SslLowering *l) {
    return (Value){ir_const(l->arena, SSL_WORD_BITS, 0)};
}

static const char *hint_for_unknown(SslLowering *l, const SslToken *name, bool is_function) {
    if (text_is(name->text, "break") || text_is(name->text, "continue"))
        return "; SSL has no such statement, so end the loop by its condition";
    if (map_get(is_function ? &l->globals : &l->functions, name->text))
        return is_function ? "; the variable of that name cannot be called"
                           : "; to call the function of that name, add `()`";
    Suggestion suggestion = {.wrong = name->text};
    if (!diags_are_full(l->diags)) {
        map_suggest(is_function ? &l->functions : &l->globals, &suggestion);
        if (!is_function)
            map_suggest(&l->scope.locals, &suggestion);
    }
    const char *hint = suggestion_hint(l->scratch, &suggestion);
    return *hint || is_function ? hint : "; declare it first, with `var`";
}

// An unknown name is reported once, and then stands for nothing.
static const SslSymbol *report_unknown(SslLowering *l, const SslToken *name, bool is_function) {
    const SslStmt *definition = l->scope.definition;
    bool may_be_lost_parameter = !is_function && definition && definition->is_broken;
    if (!may_be_lost_parameter && !name->is_misspelt)
        diag_error(l->diags, name->span, "unknown %s `%.*s`%s",
                   is_function ? "function" : "variable", TEXT_ARGS(ssl_written(l->diags, name)),
                   hint_for_unknown(l, name, is_function));
    const SslSymbol *nothing = NEW(l->scratch, SslSymbol);
    map_put(l->scratch, is_function ? &l->functions : &l->scope.locals, name->text, nothing);
    return nothing;
}

static const SslSymbol *find_variable(SslLowering *l, const SslExpr *use) {
    const SslToken *name = use->token;
    const SslSymbol *symbol = map_get(&l->scope.locals, name->text);
    if (!symbol)
        symbol = map_get(&l->globals, name->text);
    if (!symbol)
        return report_unknown(l, name, false);
    if (!symbol->declaration)
        return symbol;
    const char *problem = NULL;
    if (!l->scope.definition && symbol->declaration->name > name)
        problem = "is not declared yet; outside functions, only earlier variables can be used";
    else if (use->kind == SSL_ELEMENT && symbol->var)
        problem = "is not an array";
    else if (use->kind == SSL_VARIABLE && symbol->array)
        problem = "is an array; name one element, as in `[0]`";
    if (problem) {
        diag_error(l->diags, name->span, "`%.*s` %s", TEXT_ARGS(ssl_written(l->diags, name)),
                   problem);
        diag_note(l->diags, symbol->declaration->name->span, "it is declared here");
    }
    return symbol;
}

static const IrFunction *find_callee(SslLowering *l, const SslToken *name, size_t argument_count) {
    const SslSymbol *symbol = map_get(&l->functions, name->text);
    if (!symbol)
        symbol = report_unknown(l, name, true);
    if (!symbol->function || symbol->declaration->is_broken)
        return NULL;
    size_t count = symbol->function->parameters.count;
    if (count == argument_count)
        return symbol->function;
    diag_error(l->diags, name->span, "`%.*s` takes %zu argument%s, not %zu",
               TEXT_ARGS(ssl_written(l->diags, name)), count, plural(count), argument_count);
    diag_note(l->diags, symbol->declaration->name->span, "it is declared here");
    return NULL;
}

// Arguments are evaluated from right to left.
static Value lower_call(SslLowering *l, const SslExpr *call) {
    VEC(const SslExpr *) written = {0};
    size_t first_call = SIZE_MAX;
    for (const SslExpr *argument = call->first; argument; argument = argument->next) {
        if (argument->has_call)
            first_call = MIN(first_call, written.count);
        PUSH(l->scratch, written, argument);
    }
    const IrExpr **arguments = NEW_ARRAY(l->arena, const IrExpr *, written.count);
    for (size_t i = written.count; i--;) {
        Value value = lower(l, written.items[i]);
        arguments[i] = i > first_call ? keep(l, value).e : value.e;
    }
    const IrFunction *callee = find_callee(l, call->token, written.count);
    if (!callee)
        return zero(l);
    const IrVar *result = callee->result_bits ? new_temporary(l) : NULL;
    ssl_emit(l, (IrStmt){IR_CALL, .var = result, .callee = callee, .arguments = arguments});
    return result ? (Value){ir_var(l->arena, result)} : zero(l);
}

static const IrExpr *join(Arena *arena, SslTokenKind joiner, const IrExpr *a, const IrExpr *b) {
    switch (joiner) {
    case SSL_OR: return ir_binary(arena, IR_OR, ir_is_nonzero(arena, a), ir_is_nonzero(arena, b));
    case SSL_AND: return ir_binary(arena, IR_AND, ir_is_nonzero(arena, a), ir_is_nonzero(arena, b));
    case SSL_EQUAL: return ir_binary(arena, IR_EQ, a, b);
    case SSL_UNEQUAL: return ir_binary(arena, IR_NE, a, b);
    case SSL_AT_MOST: return ir_binary(arena, IR_SLE, a, b);
    case SSL_AT_LEAST: return ir_binary(arena, IR_SLE, b, a);
    case SSL_LESS: return ir_binary(arena, IR_SLT, a, b);
    case SSL_GREATER: return ir_binary(arena, IR_SLT, b, a);
    case SSL_PLUS: return ir_binary(arena, IR_ADD, a, b);
    case SSL_MINUS: return ir_binary(arena, IR_SUB, a, b);
    default: return ir_binary(arena, IR_MUL, a, b);
    }
}

static Value lower_chain(SslLowering *l, const SslExpr *chain) {
    Value left = lower(l, chain->first);
    for (const SslExpr *operand = chain->first->next; operand; operand = operand->next) {
        if (operand->has_call)
            left = keep(l, left);
        Value right = lower(l, operand);
        left = deepen(l, join(l->arena, operand->joiner, left.e, right.e),
                      MAX(left.depth, right.depth));
    }
    return left;
}

static Value lower_unary(SslLowering *l, const SslExpr *e) {
    Value operand = lower(l, e->first);
    if (e->token->kind == SSL_MINUS)
        return deepen(l, ir_unary(l->arena, IR_NEG, operand.e), operand.depth);
    return deepen(l, ir_unary(l->arena, IR_NOT, ir_is_nonzero(l->arena, operand.e)), operand.depth);
}

static Value lower_variable(SslLowering *l, const SslExpr *e) {
    const SslSymbol *symbol = find_variable(l, e);
    if (e->kind == SSL_VARIABLE)
        return symbol->var ? (Value){ir_var(l->arena, symbol->var)} : zero(l);
    Value subscript = lower(l, e->first);
    if (!symbol->array)
        return zero(l);
    return deepen(l, ir_load(l->arena, symbol->array, SSL_WORD_BITS, subscript.e), subscript.depth);
}

static Value lower(SslLowering *l, const SslExpr *e) {
    if (!e)
        return zero(l);
    switch (e->kind) {
    case SSL_LITERAL: return (Value){ir_const(l->arena, SSL_WORD_BITS, e->token->value)};
    case SSL_CALL: return lower_call(l, e);
    case SSL_UNARY: return lower_unary(l, e);
    case SSL_CHAIN: return lower_chain(l, e);
    default: return lower_variable(l, e);
    }
}

const IrExpr *ssl_lower_value(SslLowering *l, const SslExpr *e) {
    l->scope.temporaries_in_use = 0;
    return lower(l, e).e;
}

void ssl_lower_assignment(SslLowering *l, const SslExpr *target, const SslExpr *value) {
    const SslSymbol *symbol = find_variable(l, target);
    Value subscript = {ssl_lower_value(l, target->first)};
    if (value && value->has_call)
        subscript = keep(l, subscript);
    const IrExpr *e = lower(l, value).e;
    if (symbol->array)
        ssl_emit(l,
                 (IrStmt){IR_STORE, .value = e, .array = symbol->array, .subscript = subscript.e});
    else if (symbol->var)
        ssl_emit(l, (IrStmt){IR_ASSIGN, .var = symbol->var, .value = e});
}

static void break_on_chain(SslLowering *l, const SslExpr *chain, bool when, int label) {
    bool settling = chain->token->kind == SSL_OR; // one operand of this truth settles the whole
    const SslExpr *operand = chain->first;
    SslRegion region;
    int past = ssl_open(l, &region, IR_BLOCK);
    for (; operand->next; operand = operand->next)
        ssl_break_if(l, operand, settling, when == settling ? label : past);
    ssl_break_if(l, operand, when, label);
    ssl_close(l, &region);
}

void ssl_break_if(SslLowering *l, const SslExpr *condition, bool when, int label) {
    SslTokenKind top = condition->token->kind;
    if (top == SSL_NOT) {
        ssl_break_if(l, condition->first, !when, label);
    } else if (top == SSL_AND || top == SSL_OR) {
        break_on_chain(l, condition, when, label);
    } else {
        const IrExpr *test = ir_is_nonzero(l->arena, ssl_lower_value(l, condition));
        IrStmt choice = {IR_IF, .value = when ? test : ir_unary(l->arena, IR_NOT, test)};
        ir_append(l->arena, &choice.body,
                  (IrStmt){IR_BREAK, .span = l->scope.span, .label = label});
        ssl_emit(l, choice);
    }
}
