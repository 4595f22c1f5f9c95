// What the parsers of SSL's expressions and statements share. After a syntax
// error nothing matches and nothing is reported, until the statement recovers.
#pragma once

#include "lang/ssl/tree.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const SslToken *at;
    SslStmt *function;        // that is being parsed
    SslStmt *inner_functions; // mistakes, but kept so that their calls are none
    int depth;
    int spare_closers; // how many more `}` than `{` the file has, and no mistake has explained
    bool has_failed;
    bool has_given_up;   // on too deep a nesting
    bool has_open_block; // a missing `}` of this function has been reported
} SslParser;

static inline bool ssl_accept(SslParser *p, SslTokenKind kind) {
    if (p->has_failed || p->at->kind != kind)
        return false;
    p->at++;
    return true;
}

void ssl_report_expecting(SslParser *p, const char *what);
void ssl_fail_expecting(SslParser *p, const char *what);
bool ssl_expect(SslParser *p, SslTokenKind kind);

// Goes one level deeper, if it may; the caller then takes one off `depth`.
bool ssl_descend(SslParser *p);

static inline bool ssl_is_keyword(SslTokenKind kind) {
    return kind >= SSL_FIRST_KEYWORD && kind < SSL_FIRST_MARK;
}

// Whether reading can go on from here after a mistake.
static inline bool ssl_is_landmark(const SslToken *token) {
    return token->kind == SSL_END || token->kind == SSL_OPEN_BRACE ||
           token->kind == SSL_CLOSE_BRACE || (ssl_is_keyword(token->kind) && token->starts_line);
}

// Whether a name stands where a type or `func` belongs, as `void` does in C.
static inline bool ssl_is_type_name(const SslToken *token) {
    return token->kind == SSL_NAME && token[1].kind == SSL_NAME && !token[1].starts_line;
}

static inline bool ssl_is_type(SslTokenKind kind) {
    return kind == SSL_VAR || kind == SSL_INT || kind == SSL_CHAR;
}

static inline SslStmt *ssl_new_statement(SslParser *p, SslStmtKind kind, const SslToken *first) {
    return CLONE(p->arena, SslStmt, kind, .span = first->span);
}

static inline void ssl_close_head(SslParser *p, SslStmt *statement) {
    statement->span = span_join(statement->span, p->at[-1].span);
    statement->is_broken = p->has_failed;
}

// Takes the keyword that starts a statement, or a word that must have been meant as one. Gives
// SSL_END for one of C's that it has reported.
SslTokenKind ssl_take_keyword(SslParser *p);

const SslToken *ssl_expect_name(SslParser *p, const char *what);

// The declarators that follow the keyword `type`, as a list.
SslStmt *ssl_parse_variables(SslParser *p, SslTokenKind type);
SslStmt *ssl_parse_parameters(SslParser *p);

bool ssl_starts_expression(SslTokenKind kind);

// NULL after a syntax error.
SslExpr *ssl_parse_expression(SslParser *p);
