#include "lang/ssl/lexer.h"

// clang-format off
const char *const ssl_spellings[SSL_TOKEN_COUNT] = {
    [SSL_FUNC] = "func", "return", "if", "while", "for", "print", "else",
    [SSL_VAR] = "var", "int", "char", "switch", "case", "default", "break", "continue", "do",
    [SSL_INTERRUPT] = "interrupt",
    [SSL_COMMA] = ",", ";", "(", ")", "[", "]", "{", "}", "=", "!",
    [SSL_OR] = "||", "&&", "==", "!=", "<=", ">=", "<", ">",
    [SSL_PLUS] = "+", "-", "*", "/", "%", "<<", ">>", ">>>", "&", "^", "|",
    [SSL_BIT_NOT] = "~", "?", ":", "++", "--",
};
// clang-format on

static Span span_from(const SslLexer *lexer, const char *start) {
    return source_span(lexer->source, start, lexer->at);
}

static PRINTF_LIKE(3, 4) void complain(const SslLexer *lexer, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (!lexer->is_quiet)
        diag_report(lexer->diags, SEVERITY_ERROR, at, format, values);
    va_end(values);
}

static bool take(SslLexer *lexer, const char *mark) {
    if (*lexer->at != *mark || strncmp(lexer->at, mark, strlen(mark)) != 0)
        return false;
    lexer->at += strlen(mark);
    return true;
}

// An open one is reported even in lines that are skipped, since it hides their end.
static void skip_block_comment(SslLexer *lexer) {
    const char *end = strstr(lexer->at, "*/");
    if (!end)
        diag_error(lexer->diags, span_from(lexer, lexer->at - 2), "this comment has no `*/`");
    lexer->at = end ? end + 2 : lexer->at + strlen(lexer->at);
}

bool ssl_line_ends(SslLexer *lexer) {
    for (;;) {
        size_t blank = blank_length(lexer->at);
        if (blank)
            lexer->at += blank;
        else if (take(lexer, "//"))
            lexer->at += strcspn(lexer->at, "\n");
        else if (take(lexer, "/*"))
            skip_block_comment(lexer);
        else if (!take(lexer, "\\\n") && !take(lexer, "\\\r\n"))
            return !*lexer->at || *lexer->at == '\n';
    }
}

static void read_value(SslLexer *lexer, SslToken *token) {
    Text digits = token->text;
    int prefix = digits.length > 2 && *digits.start == '0' ? to_lower(digits.start[1]) : 0;
    int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
    if (base != 10)
        digits = (Text){digits.start + 2, digits.length - 2};
    bool has_only_digits = true;
    for (size_t i = 0; i < digits.length; i++)
        has_only_digits &= digit_value(digits.start[i]) < base;
    uint64_t value = 0;
    token->is_misspelt =
        !has_only_digits || !read_digits(digits, base, &value) || value > bit_mask(SSL_WORD_BITS);
    if (token->is_misspelt)
        complain(lexer, span_from(lexer, token->text.start), "`%.*s` %s", TEXT_ARGS(token->text),
                 has_only_digits ? "does not fit in 16 bits (0..65535)"
                                 : "is not a number; write one as in 26, 0x1A or 0b11010");
    token->kind = token->is_misspelt ? SSL_INVALID : SSL_NUMBER;
    token->value = (uint16_t)value;
}

static void read_word(SslLexer *lexer, SslToken *token) {
    const char *start = lexer->at, *foreign = NULL;
    bool has_capitals = false;
    while (is_name_char(*lexer->at) || ((*lexer->at & 0x80) && !blank_length(lexer->at))) {
        if (!foreign && !is_name_char(*lexer->at))
            foreign = lexer->at;
        has_capitals |= to_lower(*lexer->at) != *lexer->at;
        lexer->at++;
    }
    token->text = text_between(start, lexer->at);
    token->kind = is_name_start(*start) ? SSL_NAME : SSL_INVALID;
    token->is_misspelt = foreign;
    if (foreign)
        complain(lexer, source_span(lexer->source, foreign, foreign + character_length(foreign)),
                 "unexpected %s; outside comments and strings, SSL is written in ASCII",
                 describe_character(lexer->arena, foreign));
    else if (is_digit(*start))
        read_value(lexer, token);
    else if (has_capitals)
        token->text.start = text_lower(lexer->arena, token->text);
}

// False if the line ends before the closing quote.
static bool read_quoted(SslLexer *lexer, SslToken *token) {
    char quote = *lexer->at++;
    VEC(char) bytes = {0};
    RESERVE(lexer->arena, bytes, 1);
    while (*lexer->at != quote && !strchr("\r\n", *lexer->at)) {
        const char *start = lexer->at;
        int byte = *start == '\\' ? read_escape(&lexer->at) : (unsigned char)*lexer->at++;
        if (byte < 0)
            complain(lexer, span_from(lexer, start),
                     "there is no such escape; for a backslash, write `\\\\`");
        PUSH(lexer->arena, bytes, (char)byte);
    }
    token->text = (Text){bytes.items, bytes.count};
    return take(lexer, (char[]){quote, 0});
}

static SslTokenKind read_text(SslLexer *lexer, SslToken *token) {
    const char *start = lexer->at;
    if (!read_quoted(lexer, token)) {
        complain(lexer, span_from(lexer, start), "the line ends before the closing `%c`", *start);
        return SSL_INVALID;
    }
    if (*start == '"')
        return SSL_STRING;
    if (token->text.length == 1) {
        token->value = (unsigned char)*token->text.start;
        return SSL_NUMBER;
    }
    complain(lexer, span_from(lexer, start),
             "single quotes take one ASCII character; for a string, use double quotes");
    return SSL_INVALID;
}

static SslTokenKind read_mark(SslLexer *lexer, SslToken *token) {
    const char *start = lexer->at, *end = start + 1;
    SslTokenKind longest = SSL_INVALID;
    for (int kind = SSL_FIRST_MARK; kind < SSL_DECREMENT; kind++) {
        if (take(lexer, ssl_spellings[kind]) && lexer->at >= end) {
            longest = (SslTokenKind)kind;
            end = lexer->at;
        }
        lexer->at = start;
    }
    lexer->at = end;
    if (longest == SSL_INVALID)
        complain(lexer, span_from(lexer, start), "unexpected %s",
                 describe_character(lexer->arena, start));
    if (longest < SSL_PLUS || longest > SSL_BIT_OR || end[0] != '=' || end[1] == '=')
        return longest;
    lexer->at++;
    token->value = (uint16_t)longest;
    return SSL_UPDATE;
}

SslToken ssl_next_token(SslLexer *lexer) {
    while (ssl_line_ends(lexer) && take(lexer, "\n"))
        lexer->is_within_line = false;
    const char *start = lexer->at;
    SslToken token = {SSL_END, !lexer->is_within_line};
    if (is_name_char(*start) || (*start & 0x80))
        read_word(lexer, &token);
    else if (*start == '"' || *start == '\'')
        token.kind = read_text(lexer, &token);
    else if (token.starts_line && take(lexer, "#"))
        token.kind = SSL_DIRECTIVE;
    else if (*start)
        token.kind = read_mark(lexer, &token);
    token.span = span_from(lexer, start);
    token.written = text_between(start, lexer->at);
    lexer->is_within_line = true;
    return token;
}
