#include "lang/ssl/parser.h"

static bool is_from_macro(const SslParser *p, const SslToken *token) {
    return sources_text(p->diags->sources, token->span).start != token->written.start;
}

void ssl_report_expecting(SslParser *p, const char *what) {
    if (p->has_failed || p->has_given_up || p->at->kind == SSL_INVALID)
        return;
    const SslToken *found = p->at;
    // What is missing belongs to the end of the line before, unless that was complete.
    if (found->kind == SSL_END || (found->starts_line && found[-1].kind != SSL_SEMICOLON))
        diag_error(p->diags, (Span){found[-1].span.offset + found[-1].span.length, 0},
                   "expected %s", what);
    else
        diag_error(p->diags, found->span, "expected %s, not %s`%.*s`", what,
                   is_from_macro(p, found) ? "this macro's " : "", TEXT_ARGS(found->written));
}

void ssl_fail_expecting(SslParser *p, const char *what) {
    ssl_report_expecting(p, what);
    p->has_failed = true;
}

bool ssl_expect(SslParser *p, SslTokenKind kind) {
    if (ssl_accept(p, kind))
        return true;
    bool assigns = p->at->kind == SSL_ASSIGN || p->at->kind == SSL_UPDATE;
    if (kind == SSL_CLOSE_PAREN && assigns && !p->has_failed) {
        diag_error(p->diags, p->at->span, "an assignment is not a value%s",
                   p->at->kind == SSL_ASSIGN ? "; did you mean `==`?" : "");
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

const SslToken *ssl_expect_name(SslParser *p, const char *what) {
    if (ssl_accept(p, SSL_NAME))
        return p->at - 1;
    ssl_fail_expecting(p, what);
    return NULL;
}
