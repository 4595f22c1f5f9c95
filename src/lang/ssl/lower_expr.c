// Lowers SSL's expressions, conditions and assignments.
#include "lang/ssl/lower.h"

static SslValue word_of(SslLowering *l, SsaValue *value) {
    return (SslValue){ssa_resize(&l->b, value, SSL_WORD_BITS, false)};
}

static bool is_array(const SslSymbol *symbol) {
    return symbol && symbol->declaration && symbol->declaration->is_array;
}

static const SslSymbol *variable_in(SslLowering *l, const SslExpr *e) {
    return e->kind == SSL_VARIABLE ? ssl_find_variable(l, e->token) : NULL;
}

static SslPlace lower_element(SslLowering *l, const SslExpr *e) {
    const SslExpr *base = e->first;
    const SslSymbol *symbol = variable_in(l, base);
    if (is_array(symbol))
        return ssl_element(l, ssl_place_of(l, symbol), ssl_lower_value(l, base->next).word);
    SslValue pointer = ssl_lower_value(l, base);
    if (!pointer.type.stars && symbol && symbol->declaration)
        ssl_report_misuse(l, base->token, symbol,
                          "is not an array or a pointer; declare a pointer as in `int *p`");
    if (!pointer.type.stars)
        pointer.type = (SslType){.stars = 1};
    SslValue index = {ssl_lower_value(l, base->next).word};
    return ssl_pointee(l, ssl_combine(l, e->token, pointer, index));
}

static bool is_prefix(const SslExpr *e, SslTokenKind kind) {
    return e->kind == SSL_PREFIX && e->token->kind == kind;
}

// `user` is the operator that needs it.
static SslPlace lower_place(SslLowering *l, const SslExpr *e, const SslToken *user) {
    if (e->kind == SSL_ELEMENT)
        return lower_element(l, e);
    if (is_prefix(e, SSL_TIMES))
        return ssl_pointee(l, ssl_lower_value(l, e->first));
    const SslSymbol *symbol = variable_in(l, e);
    if (is_array(symbol) && user->kind != SSL_BIT_AND)
        ssl_report_misuse(l, e->token, symbol, "is an array; name one element, as in `[0]`");
    if (symbol)
        return ssl_place_of(l, symbol);
    if (e->kind == SSL_VARIABLE && !ssl_find_constant(l, e->token))
        ssl_report_unknown(l, e->token, false);
    else
        diag_error(l->diags, user->span, "`%.*s` needs a variable, an array element or `*pointer`",
                   TEXT_ARGS(user->written));
    return (SslPlace){0};
}

static SslValue lower_name(SslLowering *l, const SslToken *name) {
    const SslSymbol *symbol = ssl_find_variable(l, name);
    if (is_array(symbol) && symbol->declaration->is_var)
        ssl_report_misuse(l, name, symbol,
                          "is an array; name one element, as in `[0]`, or point to it with `&`");
    if (is_array(symbol))
        return ssl_pointer_to(l, ssl_place_of(l, symbol));
    if (symbol)
        return ssl_load(l, ssl_place_of(l, symbol));
    SsaValue *constant = ssl_find_constant(l, name);
    if (!constant)
        ssl_report_unknown(l, name, false);
    return (SslValue){constant ? constant : ssl_number(l, 0)};
}

static SslValue lower_address(SslLowering *l, const SslExpr *e) {
    const SslExpr *operand = e->first;
    SsaValue *constant = operand->kind == SSL_VARIABLE && !variable_in(l, operand)
                             ? ssl_find_constant(l, operand->token)
                             : NULL;
    if (constant && constant->kind != SSA_CONSTANT) // an interrupt function
        return (SslValue){constant};
    return ssl_pointer_to(l, lower_place(l, operand, e->token));
}

static SslValue lower_step(SslLowering *l, const SslExpr *e) {
    SslPlace place = lower_place(l, e->first, e->token);
    SslValue before = ssl_load(l, place);
    SslValue after = ssl_combine(l, e->token, before, (SslValue){ssl_number(l, 1)});
    ssl_store(l, place, after.word);
    if (place.type.is_char && !place.type.stars)
        after.word = ssa_with_constant(&l->b, IR_AND, after.word, bit_mask(SSL_CHAR_BITS));
    return e->kind == SSL_POSTFIX ? before : after;
}

static SslValue lower_prefix(SslLowering *l, const SslExpr *e) {
    SslTokenKind kind = e->token->kind;
    if (kind == SSL_BIT_AND)
        return lower_address(l, e);
    if (kind == SSL_INCREMENT || kind == SSL_DECREMENT)
        return lower_step(l, e);
    SslValue operand = ssl_lower_value(l, e->first);
    switch (kind) {
    case SSL_TIMES: return ssl_load(l, ssl_pointee(l, operand));
    case SSL_MINUS: return (SslValue){ssa_unary(&l->b, IR_NEG, operand.word)};
    case SSL_BIT_NOT: return (SslValue){ssa_unary(&l->b, IR_NOT, operand.word)};
    case SSL_NOT: return word_of(l, ssa_with_constant(&l->b, IR_EQ, operand.word, 0));
    default: return operand;
    }
}

static bool is_logic(const SslExpr *e) {
    return e->kind == SSL_CHAIN && (e->token->kind == SSL_AND || e->token->kind == SSL_OR);
}

// A block that only a constant test leads away from has no predecessor.
static void branch(SslLowering *l, SsaValue *test, SsaBlock *yes, SsaBlock *no) {
    if (!l->b.block->predecessors.count && l->b.block != l->scope.first)
        ssa_add(&l->b, SSA_UNREACHABLE, 0, NULL, NULL);
    else if (test->kind == SSA_CONSTANT)
        ssa_jump(&l->b, test->constant ? yes : no);
    else
        ssa_branch(&l->b, test, yes, no);
}

void ssl_branch_on(SslLowering *l, const SslExpr *condition, SsaBlock *yes, SsaBlock *no) {
    if (condition && is_prefix(condition, SSL_NOT)) {
        ssl_branch_on(l, condition->first, no, yes);
    } else if (condition && is_logic(condition)) {
        const SslExpr *operand = condition->first;
        for (bool is_and = condition->token->kind == SSL_AND; operand->next;) {
            SsaBlock *next = ssl_new_block(l);
            ssl_branch_on(l, operand, is_and ? next : yes, is_and ? no : next);
            l->b.block = next;
            operand = operand->next;
        }
        ssl_branch_on(l, operand, yes, no);
    } else {
        SsaValue *word = condition ? ssl_lower_value(l, condition).word : ssl_number(l, 1);
        SsaValue *test = ssa_is_operation(word, IR_ZEXT) && word->operands[0]->bits == 1
                             ? word->operands[0]
                             : ssa_with_constant(&l->b, IR_NE, word, 0);
        branch(l, test, yes, no);
    }
}

// The value of one of two expressions, or if they are NULL, 1 or 0.
static SslValue lower_choice(SslLowering *l, const SslExpr *condition, const SslExpr *yes,
                             const SslExpr *no) {
    SsaBlock *arms[] = {ssl_new_block(l), ssl_new_block(l)}, *done = ssl_new_block(l);
    ssl_branch_on(l, condition, arms[0], arms[1]);
    SslValue values[2];
    for (int i = 0; i < 2; i++) {
        l->b.block = arms[i];
        values[i] = yes ? ssl_lower_value(l, i ? no : yes) : (SslValue){ssl_number(l, !i)};
        ssa_jump(&l->b, done);
    }
    l->b.block = done;
    SslValue result = {values[!arms[0]->predecessors.count].word,
                       values[!values[0].type.stars].type};
    if (arms[0]->predecessors.count && arms[1]->predecessors.count) {
        result.word = ssa_phi(&l->b, SSL_WORD_BITS);
        for (int i = 0; i < 2; i++)
            result.word->operands[i] = values[i].word;
    }
    return result;
}

static SslValue lower_chain(SslLowering *l, const SslExpr *chain) {
    if (is_logic(chain) && l->has_order_of_b)
        return lower_choice(l, chain, NULL, NULL);
    SslValue left = ssl_lower_value(l, chain->first);
    for (const SslExpr *operand = chain->first->next; operand; operand = operand->next)
        left = ssl_combine(l, operand->joiner, left, ssl_lower_value(l, operand));
    return left;
}

SslValue ssl_lower_value(SslLowering *l, const SslExpr *e) {
    if (!e)
        return (SslValue){ssl_number(l, 0)};
    switch (e->kind) {
    case SSL_LITERAL:
        return e->token->kind == SSL_STRING ? ssl_string(l, e->token)
                                            : (SslValue){ssl_number(l, e->token->value)};
    case SSL_VARIABLE: return lower_name(l, e->token);
    case SSL_ELEMENT: return ssl_load(l, lower_element(l, e));
    case SSL_CALL: return ssl_lower_call(l, e);
    case SSL_PREFIX: return lower_prefix(l, e);
    case SSL_POSTFIX: return lower_step(l, e);
    case SSL_CHAIN: return lower_chain(l, e);
    case SSL_CHOICE: return lower_choice(l, e->first, e->first->next, e->first->next->next);
    default:
        diag_error(l->diags, e->token->span, "only an array takes a list of values");
        return (SslValue){ssl_number(l, 0)};
    }
}

static const SslToken *find_inconstant(SslLowering *l, const SslExpr *e) {
    bool is_constant = e->kind == SSL_LITERAL    ? e->token->kind == SSL_NUMBER
                       : e->kind == SSL_VARIABLE ? !ssl_find_variable(l, e->token)
                       : e->kind == SSL_PREFIX   ? !is_prefix(e, SSL_TIMES)
                                                 : e->kind == SSL_CHAIN || e->kind == SSL_CHOICE;
    const SslToken *found = is_constant ? NULL : e->token;
    for (const SslExpr *operand = e->first; operand && !found; operand = operand->next)
        found = find_inconstant(l, operand);
    return found;
}

bool ssl_lower_constant(SslLowering *l, const SslExpr *e, const char *what, uint64_t *value) {
    if (!e)
        return false;
    size_t earlier_errors = l->diags->errors;
    const SslToken *culprit = find_inconstant(l, e);
    if (!culprit) {
        SsaBlock *block = l->b.block, *first = l->scope.first;
        l->scope.first = l->b.block = ssl_new_block(l); // its tests count even in dead code
        const SsaValue *word = ssl_lower_value(l, e).word;
        l->b.block = block;
        l->scope.first = first;
        *value = word->constant;
        culprit = word->kind == SSA_CONSTANT ? NULL : e->token;
    }
    if (culprit)
        diag_error(l->diags, culprit->span, "%s must be a constant", what);
    return l->diags->errors == earlier_errors;
}

void ssl_lower_assignment(SslLowering *l, const SslStmt *assignment) {
    bool updates = assignment->name->kind == SSL_UPDATE;
    SslValue value = {0};
    if (l->has_order_of_b && !updates)
        value = ssl_lower_value(l, assignment->value);
    SslPlace place = lower_place(l, assignment->target, assignment->name);
    if (updates) {
        SslValue before = ssl_load(l, place);
        value = ssl_combine(l, assignment->name, before, ssl_lower_value(l, assignment->value));
    } else if (!value.word) {
        value = ssl_lower_value(l, assignment->value);
    }
    ssl_store(l, place, value.word);
}
