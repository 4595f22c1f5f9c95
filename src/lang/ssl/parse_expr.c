// Parses SSL's expressions.
#include "lang/ssl/parser.h"

static const int precedence[SSL_TOKEN_COUNT] = {
    [SSL_OR] = 1,   [SSL_AND] = 2,     [SSL_EQUAL] = 3,   [SSL_UNEQUAL] = 3,
    [SSL_LESS] = 4, [SSL_GREATER] = 4, [SSL_AT_MOST] = 4, [SSL_AT_LEAST] = 4,
    [SSL_PLUS] = 5, [SSL_MINUS] = 5,   [SSL_TIMES] = 6,
};

void ssl_report_expecting(SslParser *p, const char *what) {
    if (p->has_failed || p->has_given_up || p->at->kind == SSL_INVALID)
        return;
    const SslToken *found = p->at;
    // What is missing belongs to the end of the line before, unless that was complete.
    if (found->kind == SSL_END || (found->starts_line && found[-1].kind != SSL_SEMICOLON))
        diag_error(p->diags, (Span){found[-1].span.offset + found[-1].span.length, 0},
                   "expected %s", what);
    else
        diag_error(p->diags, found->span, "expected %s, not `%.*s`", what,
                   TEXT_ARGS(ssl_written(p->diags, found)));
}

void ssl_fail_expecting(SslParser *p, const char *what) {
    ssl_report_expecting(p, what);
    p->has_failed = true;
}

bool ssl_expect(SslParser *p, SslTokenKind kind) {
    if (ssl_accept(p, kind))
        return true;
    if (kind == SSL_CLOSE_PAREN && p->at->kind == SSL_ASSIGN && !p->has_failed) {
        diag_error(p->diags, p->at->span, "an assignment is not a value; did you mean `==`?");
        p->has_failed = true;
    }
    ssl_fail_expecting(p, arena_printf(p->arena, "`%s`", ssl_spellings[kind]));
    return false;
}

bool ssl_descend(SslParser *p) {
    if (p->depth < SSL_MAX_NESTING) {
        p->depth++;
        return true;
    }
    if (!p->has_given_up)
        diag_error(p->diags, p->at->span, "this is nested too deeply; the limit is %d levels",
                   SSL_MAX_NESTING);
    p->has_failed = p->has_given_up = true;
    while (p->at->kind != SSL_END)
        p->at++;
    return false;
}

static SslExpr *new_expr(SslParser *p, SslExprKind kind, const SslToken *token, SslExpr *first) {
    return CLONE(p->arena, SslExpr, kind,
                 .has_call = kind == SSL_CALL || (first && first->has_call), .token = token,
                 .first = first);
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

static SslExpr *parse_operand(SslParser *p) {
    const SslToken *token = p->at;
    if (ssl_accept(p, SSL_NUMBER))
        return new_expr(p, SSL_LITERAL, token, NULL);
    if (ssl_accept(p, SSL_OPEN_PAREN))
        return parse_enclosed(p, SSL_CLOSE_PAREN);
    if (ssl_accept(p, SSL_NAME)) {
        if (ssl_accept(p, SSL_OPEN_PAREN))
            return parse_call(p, token);
        if (ssl_accept(p, SSL_OPEN_BRACKET))
            return new_expr(p, SSL_ELEMENT, token, parse_enclosed(p, SSL_CLOSE_BRACKET));
        return new_expr(p, SSL_VARIABLE, token, NULL);
    }
    if ((ssl_accept(p, SSL_MINUS) || ssl_accept(p, SSL_NOT)) && ssl_descend(p)) {
        SslExpr *operand = parse_operand(p);
        p->depth--;
        return new_expr(p, SSL_UNARY, token, operand);
    }
    ssl_fail_expecting(p, "an expression");
    return NULL;
}

// Takes the operators that bind tighter than `floor`.
static SslExpr *parse_above(SslParser *p, int floor) {
    SslExpr *left = parse_operand(p);
    while (left && !p->has_failed && precedence[p->at->kind] > floor) {
        int level = precedence[p->at->kind];
        SslExpr *chain = new_expr(p, SSL_CHAIN, p->at, left);
        for (SslExpr *last = left; precedence[p->at->kind] == level; last = last->next) {
            SslTokenKind joiner = p->at++->kind;
            last->next = parse_above(p, level);
            if (!last->next)
                return NULL;
            last->next->joiner = joiner;
            chain->has_call |= last->next->has_call;
        }
        left = chain;
    }
    return p->has_failed ? NULL : left;
}

SslExpr *ssl_parse_expression(SslParser *p) {
    if (!ssl_descend(p))
        return NULL;
    SslExpr *e = parse_above(p, 0);
    p->depth--;
    return e;
}
