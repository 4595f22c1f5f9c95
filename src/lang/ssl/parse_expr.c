// Parses SSL's expressions.
#include "lang/ssl/parser.h"

// clang-format off
static const int precedence[SSL_TOKEN_COUNT] = {
    [SSL_OR] = 1, [SSL_AND] = 2, [SSL_BIT_OR] = 3, [SSL_BIT_XOR] = 4, [SSL_BIT_AND] = 5,
    [SSL_EQUAL] = 6, [SSL_UNEQUAL] = 6,
    [SSL_LESS] = 7, [SSL_GREATER] = 7, [SSL_AT_MOST] = 7, [SSL_AT_LEAST] = 7,
    [SSL_SHIFT_LEFT] = 8, [SSL_SHIFT_RIGHT] = 8, [SSL_SHIFT_IN_ZEROS] = 8,
    [SSL_PLUS] = 9, [SSL_MINUS] = 9,
    [SSL_TIMES] = 10, [SSL_DIVIDE] = 10, [SSL_REMAINDER] = 10,
};
// clang-format on

static SslExpr *new_expr(SslParser *p, SslExprKind kind, const SslToken *token, SslExpr *first) {
    return CLONE(p->arena, SslExpr, kind, token, .first = first);
}

static SslExpr *parse_call(SslParser *p, const SslToken *name) {
    SslExpr *call = new_expr(p, SSL_CALL, name, NULL);
    if (ssl_accept(p, SSL_CLOSE_PAREN))
        return call;
    SslExpr **link = &call->first;
    while ((*link = ssl_parse_expression(p)) && ssl_accept(p, SSL_COMMA))
        link = &(*link)->next;
    if (!ssl_accept(p, SSL_CLOSE_PAREN))
        ssl_fail_expecting(p, "`,` or `)`");
    return call;
}

static SslExpr *parse_enclosed(SslParser *p, SslTokenKind closer) {
    SslExpr *inner = ssl_parse_expression(p);
    ssl_expect(p, closer);
    return inner;
}

static SslExpr *parse_primary(SslParser *p) {
    const SslToken *token = p->at;
    if (ssl_accept(p, SSL_NUMBER) || ssl_accept(p, SSL_STRING))
        return new_expr(p, SSL_LITERAL, token, NULL);
    if (ssl_accept(p, SSL_OPEN_PAREN)) {
        if (ssl_is_type(p->at->kind)) {
            diag_error(p->diags, p->at->span,
                       "SSL has no casts; assign the value to a variable of that type");
            p->has_failed = true;
        }
        return parse_enclosed(p, SSL_CLOSE_PAREN);
    }
    if (ssl_accept(p, SSL_NAME))
        return ssl_accept(p, SSL_OPEN_PAREN) ? parse_call(p, token)
                                             : new_expr(p, SSL_VARIABLE, token, NULL);
    ssl_fail_expecting(p, "an expression");
    return NULL;
}

static bool is_postfix(SslTokenKind kind) {
    return kind == SSL_OPEN_BRACKET || kind == SSL_INCREMENT || kind == SSL_DECREMENT;
}

static SslExpr *parse_postfixed(SslParser *p) {
    SslExpr *e = parse_primary(p);
    int depth = p->depth;
    for (int count = 0; e && !p->has_failed && is_postfix(p->at->kind); count++) {
        if (count && !ssl_descend(p))
            break;
        const SslToken *mark = p->at++;
        if (mark->kind == SSL_OPEN_BRACKET)
            e->next = parse_enclosed(p, SSL_CLOSE_BRACKET);
        e = new_expr(p, mark->kind == SSL_OPEN_BRACKET ? SSL_ELEMENT : SSL_POSTFIX, mark, e);
    }
    p->depth = depth;
    return e;
}

static bool is_prefix(SslTokenKind kind) {
    return kind == SSL_MINUS || kind == SSL_PLUS || kind == SSL_NOT || kind == SSL_BIT_NOT ||
           kind == SSL_TIMES || kind == SSL_BIT_AND || kind == SSL_INCREMENT ||
           kind == SSL_DECREMENT;
}

bool ssl_starts_expression(SslTokenKind kind) {
    return kind == SSL_NAME || kind == SSL_NUMBER || kind == SSL_STRING || kind == SSL_OPEN_PAREN ||
           is_prefix(kind);
}

static SslExpr *parse_operand(SslParser *p) {
    if (p->has_failed || !is_prefix(p->at->kind))
        return parse_postfixed(p);
    const SslToken *mark = p->at++;
    if (!ssl_descend(p))
        return NULL;
    SslExpr *operand = parse_operand(p);
    p->depth--;
    return new_expr(p, SSL_PREFIX, mark, operand);
}

// Takes the operators that bind tighter than `floor`.
static SslExpr *parse_above(SslParser *p, int floor) {
    SslExpr *left = parse_operand(p);
    while (left && !p->has_failed && precedence[p->at->kind] > floor) {
        int level = precedence[p->at->kind];
        SslExpr *chain = new_expr(p, SSL_CHAIN, p->at, left);
        for (SslExpr *last = left; precedence[p->at->kind] == level; last = last->next) {
            const SslToken *joiner = p->at++;
            last->next = parse_above(p, level);
            if (!last->next)
                return NULL;
            last->next->joiner = joiner;
        }
        left = chain;
    }
    return p->has_failed ? NULL : left;
}

static SslExpr *parse_choice(SslParser *p, SslExpr *condition) {
    SslExpr *choice = new_expr(p, SSL_CHOICE, p->at - 1, condition);
    SslExpr *yes = condition->next = parse_enclosed(p, SSL_COLON);
    if (yes)
        yes->next = ssl_parse_expression(p);
    return p->has_failed ? NULL : choice;
}

SslExpr *ssl_parse_expression(SslParser *p) {
    if (!ssl_descend(p))
        return NULL;
    SslExpr *e = parse_above(p, 0);
    if (e && ssl_accept(p, SSL_QUESTION))
        e = parse_choice(p, e);
    p->depth--;
    return e;
}
