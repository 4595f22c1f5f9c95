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

// NULL after a syntax error.
SslExpr *ssl_parse_expression(SslParser *p);
