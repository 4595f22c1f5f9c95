// The keyword that starts a statement, also if it is misspelt or comes from C.
#include "lang/ssl/parser.h"

// Whether `( ... ) {` starts here, which no call does.
static bool heads_block(const SslToken *token) {
    if (token->kind != SSL_OPEN_PAREN)
        return false;
    for (int depth = 0, semicolons = 0; !ssl_is_landmark(token) && semicolons <= 2; token++) {
        semicolons += token->kind == SSL_SEMICOLON; // the head of a `for` has two
        depth += (token->kind == SSL_OPEN_PAREN) - (token->kind == SSL_CLOSE_PAREN);
        if (!depth)
            return token[1].kind == SSL_OPEN_BRACE;
    }
    return false;
}

static SslTokenKind keyword_like(const SslToken *word) {
    Suggestion suggestion = {.wrong = word->text};
    for (int kind = SSL_FIRST_KEYWORD; kind < SSL_FIRST_MARK; kind++)
        if (text_is(word->text, ssl_spellings[kind]))
            return (SslTokenKind)kind;
        else if (kind != SSL_ELSE)
            suggestion_offer(&suggestion, text_of(ssl_spellings[kind]));
    for (int kind = SSL_FIRST_KEYWORD; kind < SSL_FIRST_MARK; kind++)
        if (suggestion.best.start == ssl_spellings[kind])
            return (SslTokenKind)kind;
    return SSL_INVALID;
}

static bool is_foreign_statement(const SslToken *word) {
    static const char *const words[] = {"struct", "union", "enum", "typedef", "goto"};
    for (size_t i = 0; i < COUNT(words); i++)
        if (text_is(word->text, words[i]))
            return true;
    return false;
}

SslTokenKind ssl_take_keyword(SslParser *p) {
    const SslToken *word = p->at;
    if (ssl_is_keyword(word->kind))
        return p->at++->kind;
    if (word->kind != SSL_NAME ||
        !(ssl_is_type_name(word) || word[1].kind == SSL_NUMBER || word[1].kind == SSL_STRING ||
          word[1].kind == SSL_OPEN_BRACE || ssl_is_type(word[1].kind) || heads_block(word + 1)))
        return SSL_INVALID;
    if (is_foreign_statement(word)) {
        diag_error(p->diags, word->span, "SSL has no `%.*s`", TEXT_ARGS(word->written));
        return SSL_END;
    }
    SslTokenKind meant = keyword_like(word);
    if (ssl_is_type(word[1].kind) && !word[1].starts_line) {
        diag_error(p->diags, word->span, "SSL has no `%.*s`; its types are `int` and `char`",
                   TEXT_ARGS(word->written));
        p->at += 2;
        return word[1].kind;
    }
    if (meant == SSL_INVALID && ssl_is_type_name(word))
        meant = word[2].kind == SSL_OPEN_PAREN && !p->function ? SSL_FUNC : SSL_INT;
    if (meant != SSL_INVALID && text_is(word->text, ssl_spellings[meant]))
        diag_error(p->diags, p->at++->span,
                   "`%.*s` is no keyword in this program, which declares it as a name",
                   TEXT_ARGS(word->written));
    else if (meant != SSL_INVALID)
        diag_error(p->diags, p->at++->span, "no statement starts with `%.*s`; did you mean `%s`?",
                   TEXT_ARGS(word->written), ssl_spellings[meant]);
    return meant;
}
