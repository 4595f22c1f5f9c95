// One language reads the programs of all revisions. They clash in two ways: a keyword of one is a
// name in another, and revision A reads `--` as two minus signs.
#include "lang/ssl/preprocess.h"

static SslTokenKind keyword_of(const SslToken *token) {
    for (int kind = SSL_FIRST_KEYWORD; kind < SSL_FIRST_MARK; kind++)
        if (*token->text.start == *ssl_spellings[kind] && text_is(token->text, ssl_spellings[kind]))
            return (SslTokenKind)kind;
    return SSL_NAME;
}

static bool is_type(SslTokenKind kind) {
    return kind == SSL_INT || kind == SSL_CHAR;
}

static bool is_declared(const SslToken *word, bool is_in_parameters) {
    SslTokenKind before = word[-1].kind, after = word[1].kind;
    if (before == SSL_FUNC)
        return after == SSL_OPEN_PAREN;
    if (is_in_parameters)
        return after == SSL_COMMA || after == SSL_CLOSE_PAREN;
    return (before == SSL_VAR || is_type(before) ||
            (before == SSL_TIMES && is_type(word[-2].kind))) &&
           (after == SSL_SEMICOLON || after == SSL_ASSIGN || after == SSL_OPEN_BRACKET);
}

// A word that the program declares is a name throughout.
static void find_keywords(SslTokens *tokens) {
    bool is_name[SSL_TOKEN_COUNT] = {0}, is_in_parameters = false;
    EACH (token, *tokens) {
        SslTokenKind kind = token->kind == SSL_NAME ? keyword_of(token) : token->kind;
        if (kind >= SSL_VAR && kind < SSL_FIRST_MARK)
            is_name[kind] |= is_declared(token, is_in_parameters);
        token->kind = is_name[kind] ? SSL_NAME : kind;
        is_in_parameters = kind == SSL_FUNC || (is_in_parameters && kind != SSL_CLOSE_PAREN);
    }
    EACH (token, *tokens)
        token->kind = is_name[token->kind] ? SSL_NAME : token->kind;
}

static bool starts_two_minuses(const SslToken *token) {
    return token->kind == SSL_MINUS && token[1].kind == SSL_MINUS &&
           token->written.start + 1 == token[1].written.start;
}

static bool is_newer_than_a(const SslToken *token) {
    SslTokenKind kind = token->kind;
    if (kind == SSL_NUMBER)
        return strspn(token->written.start, "0123456789") < token->written.length;
    if (starts_two_minuses(token)) {
        SslTokenKind next = token[2].kind;
        return next != SSL_NAME && next != SSL_NUMBER && next != SSL_OPEN_PAREN &&
               next != SSL_MINUS && next != SSL_NOT;
    }
    return kind == SSL_STRING || kind == SSL_UPDATE || kind >= SSL_DIVIDE ||
           (kind > SSL_VAR && kind < SSL_FIRST_MARK);
}

static bool could_be_decrement(const SslToken *token) {
    SslTokenKind before = token[-1].kind, after = token[2].kind;
    if (before == SSL_NAME || before == SSL_CLOSE_BRACKET)
        return after == SSL_MINUS;
    return before != SSL_NUMBER && before != SSL_CLOSE_PAREN && after == SSL_NAME;
}

static void join_decrements(SslTokens *tokens) {
    size_t kept = 0;
    for (size_t i = 0; i < tokens->count; i++) {
        SslToken token = tokens->items[i];
        if (starts_two_minuses(&tokens->items[i]) && tokens->items[i + 2].kind != SSL_NUMBER) {
            token.kind = SSL_DECREMENT;
            token.span = span_join(token.span, tokens->items[++i].span);
            token.written.length = 2;
        }
        tokens->items[kept++] = token;
    }
    tokens->count = kept;
}

void ssl_settle_revision(Diags *diags, SslTokens *tokens) {
    find_keywords(tokens);
    EACH (token, *tokens)
        if (is_newer_than_a(token)) {
            join_decrements(tokens);
            return;
        }
    EACH (token, *tokens)
        if (starts_two_minuses(token) && could_be_decrement(token))
            diag_warning(diags, span_join(token->span, token[1].span),
                         "in a program of revision A, these are two minus signs; to count down, "
                         "write `x -= 1`");
}
