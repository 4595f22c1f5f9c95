// Parses SSL's declarations of variables and parameters.
#include "lang/ssl/parser.h"

// From behind the `{`. After a mistake it goes on to the `}`, which must not end a block.
static SslExpr *parse_list(SslParser *p) {
    SslExpr *list = CLONE(p->arena, SslExpr, SSL_LIST, p->at - 1), **link = &list->first;
    while (p->at->kind != SSL_CLOSE_BRACE && (*link = ssl_parse_expression(p)) &&
           ssl_accept(p, SSL_COMMA))
        link = &(*link)->next;
    if (ssl_accept(p, SSL_CLOSE_BRACE))
        return list;
    ssl_fail_expecting(p, "`,` or `}`");
    for (int depth = 1; depth && p->at->kind != SSL_END && p->at->kind != SSL_SEMICOLON; p->at++)
        depth += (p->at->kind == SSL_OPEN_BRACE) - (p->at->kind == SSL_CLOSE_BRACE);
    return NULL;
}

static SslStmt *parse_declarator(SslParser *p, SslTokenKind type, const SslToken *first,
                                 const char *what) {
    SslStmt *declaration = ssl_new_statement(p, SSL_DO_DECLARE, first);
    declaration->is_var = type == SSL_VAR;
    declaration->type.is_char = type == SSL_CHAR;
    if (declaration->is_var && !p->has_failed && p->at->kind == SSL_TIMES)
        diag_error(p->diags, p->at->span, "a pointer needs a type: `int *` or `char *`");
    while (ssl_accept(p, SSL_TIMES))
        declaration->type.stars++;
    declaration->name = ssl_expect_name(p, what);
    declaration->is_array = ssl_accept(p, SSL_OPEN_BRACKET);
    if (declaration->is_array && !ssl_accept(p, SSL_CLOSE_BRACKET)) {
        declaration->size = ssl_parse_expression(p);
        ssl_expect(p, SSL_CLOSE_BRACKET);
    }
    if (declaration->is_array && ssl_accept(p, SSL_OPEN_BRACKET)) {
        diag_error(p->diags, p->at[-1].span,
                   "an array has one dimension; use `[row * width + column]`");
        declaration->type.stars++;
        p->has_failed = true;
    }
    return declaration;
}

SslStmt *ssl_parse_variables(SslParser *p, SslTokenKind type) {
    SslStmt *first = NULL, **link = &first;
    do {
        SslStmt *declaration = *link =
            parse_declarator(p, type, first ? p->at : p->at - 1, "a name for the variable");
        if (ssl_accept(p, SSL_ASSIGN))
            declaration->value =
                ssl_accept(p, SSL_OPEN_BRACE) ? parse_list(p) : ssl_parse_expression(p);
        ssl_close_head(p, declaration);
        link = &declaration->next;
    } while (ssl_accept(p, SSL_COMMA));
    return first;
}

static SslStmt *parse_parameter(SslParser *p) {
    const SslToken *first = p->at;
    if (ssl_is_type_name(first))
        diag_error(p->diags, first->span, "`%.*s` is no type; SSL has `int` and `char`",
                   TEXT_ARGS(first->written));
    p->at += ssl_is_type_name(first) || ssl_is_type(first->kind);
    SslStmt *parameter = parse_declarator(p, ssl_is_type(first->kind) ? first->kind : SSL_VAR,
                                          first, "a name for the parameter");
    parameter->type.stars += parameter->is_array;
    parameter->is_array = false;
    return parameter;
}

SslStmt *ssl_parse_parameters(SslParser *p) {
    if (!ssl_expect(p, SSL_OPEN_PAREN) || ssl_accept(p, SSL_CLOSE_PAREN))
        return NULL;
    SslStmt *first = parse_parameter(p);
    for (SslStmt *last = first; ssl_accept(p, SSL_COMMA);)
        last = last->next = parse_parameter(p);
    if (!ssl_accept(p, SSL_CLOSE_PAREN))
        ssl_fail_expecting(p, "`,` or `)`");
    return first;
}
