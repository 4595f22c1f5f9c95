#include "lang/ssl/lexer.h"

const char *const ssl_spellings[SSL_TOKEN_COUNT] = {
    [SSL_VAR] = "var",       [SSL_FUNC] = "func",      [SSL_RETURN] = "return",
    [SSL_IF] = "if",         [SSL_WHILE] = "while",    [SSL_FOR] = "for",
    [SSL_PRINT] = "print",   [SSL_ELSE] = "else",      [SSL_OR] = "||",
    [SSL_AND] = "&&",        [SSL_EQUAL] = "==",       [SSL_UNEQUAL] = "!=",
    [SSL_AT_MOST] = "<=",    [SSL_AT_LEAST] = ">=",    [SSL_LESS] = "<",
    [SSL_GREATER] = ">",     [SSL_PLUS] = "+",         [SSL_MINUS] = "-",
    [SSL_TIMES] = "*",       [SSL_NOT] = "!",          [SSL_ASSIGN] = "=",
    [SSL_COMMA] = ",",       [SSL_SEMICOLON] = ";",    [SSL_OPEN_PAREN] = "(",
    [SSL_CLOSE_PAREN] = ")", [SSL_OPEN_BRACKET] = "[", [SSL_CLOSE_BRACKET] = "]",
    [SSL_OPEN_BRACE] = "{",  [SSL_CLOSE_BRACE] = "}",
};

// Marks of C that SSL lacks, and what to do without them.
static const struct {
    const char *mark, *advice;
} missing_marks[] = {
    {"++", "write `x = x + 1`"},
    {"+=", "write `x = x + ...`"},
    {"-=", "write `x = x - ...`"},
    {"*=", "write `x = x * ...`"},
    {"<<", "multiply by a power of two"},
    {">>", "its arithmetic is `+`, `-` and `*`"},
    {"/", "its arithmetic is `+`, `-` and `*`"},
    {"%", "its arithmetic is `+`, `-` and `*`"},
};

typedef struct {
    Arena *arena;
    Diags *diags;
    const Source *source;
    const char *at;
    bool starts_line;
} Lexer;

static Span span_from(const Lexer *lexer, const char *start) {
    return source_span(lexer->source, start, lexer->at);
}

static bool take(Lexer *lexer, const char *mark) {
    if (lexer->at[0] != mark[0] || (mark[1] && lexer->at[1] != mark[1]))
        return false;
    lexer->at += mark[1] ? 2 : 1;
    return true;
}

static void refuse_block_comment(Lexer *lexer) {
    diag_error(lexer->diags, span_from(lexer, lexer->at - 2),
               "SSL has no `/* */` comments; start each line with `//`");
    while (*lexer->at && !take(lexer, "*/"))
        lexer->at++;
}

static void skip_blanks(Lexer *lexer) {
    for (;;) {
        size_t blank = blank_length(lexer->at);
        if (blank)
            lexer->at += blank;
        else if (take(lexer, "\n"))
            lexer->starts_line = true;
        else if (take(lexer, "//"))
            lexer->at += strcspn(lexer->at, "\n");
        else if (take(lexer, "/*"))
            refuse_block_comment(lexer);
        else
            return;
    }
}

static void read_value(Lexer *lexer, SslToken *token) {
    Span span = span_from(lexer, token->text.start);
    uint64_t value = 0;
    token->kind = SSL_NUMBER;
    if (strspn(token->text.start, "0123456789") < token->text.length)
        diag_error(lexer->diags, span, "`%.*s` is not a number; SSL has only decimal ones",
                   TEXT_ARGS(token->text));
    else if (!read_digits(token->text, 10, &value) || value > bit_mask(SSL_WORD_BITS))
        diag_error(lexer->diags, span, "%.*s does not fit in 16 bits (0..65535)",
                   TEXT_ARGS(token->text));
    token->value = (uint16_t)value;
}

static void read_word(Lexer *lexer, SslToken *token) {
    const char *start = lexer->at, *foreign = NULL;
    bool has_capitals = false;
    while (is_name_char(*lexer->at) || ((*lexer->at & 0x80) && !blank_length(lexer->at))) {
        if (!foreign && !is_name_char(*lexer->at))
            foreign = lexer->at;
        has_capitals |= to_lower(*lexer->at) != *lexer->at;
        lexer->at++;
    }
    token->text = text_between(start, lexer->at);
    if (foreign) {
        diag_error(lexer->diags,
                   source_span(lexer->source, foreign, foreign + character_length(foreign)),
                   "unexpected %s; outside comments, SSL is written in ASCII",
                   describe_character(lexer->arena, foreign));
        token->is_misspelt = true;
        token->kind = is_name_start(*start) ? SSL_NAME : SSL_INVALID;
        return;
    }
    if (is_digit(*start)) {
        read_value(lexer, token);
        return;
    }
    if (has_capitals)
        token->text.start = text_lower(lexer->arena, token->text);
    token->kind = SSL_NAME;
    for (int kind = SSL_FIRST_KEYWORD; kind < SSL_FIRST_MARK; kind++)
        if (*token->text.start == *ssl_spellings[kind] && text_is(token->text, ssl_spellings[kind]))
            token->kind = (SslTokenKind)kind;
}

static void refuse_character(Lexer *lexer) {
    const char *start = lexer->at++;
    if (*start == '"' || *start == '\'') {
        lexer->at += strcspn(lexer->at, *start == '"' ? "\"\r\n" : "'\r\n");
        lexer->at += *lexer->at == *start;
        diag_error(lexer->diags, span_from(lexer, start),
                   "SSL has no text; every value is a number");
    } else if (*start == '#' && lexer->starts_line) {
        lexer->at += strcspn(lexer->at, "\r\n");
        diag_error(lexer->diags, span_from(lexer, start),
                   "SSL has no `#` lines; a comment starts with `//`");
    } else if (*start == '&' || *start == '|') {
        diag_error(lexer->diags, span_from(lexer, start), "SSL has no `%c`; did you mean `%c%c`?",
                   *start, *start, *start);
    } else {
        diag_error(lexer->diags, span_from(lexer, start), "unexpected %s",
                   describe_character(lexer->arena, start));
    }
}

static SslTokenKind read_mark(Lexer *lexer) {
    const char *start = lexer->at;
    for (size_t i = 0; i < COUNT(missing_marks); i++)
        if (take(lexer, missing_marks[i].mark)) {
            diag_error(lexer->diags, span_from(lexer, start), "SSL has no `%s`; %s",
                       missing_marks[i].mark, missing_marks[i].advice);
            return SSL_INVALID;
        }
    for (int kind = SSL_FIRST_MARK; kind < SSL_TOKEN_COUNT; kind++)
        if (take(lexer, ssl_spellings[kind]))
            return (SslTokenKind)kind;
    refuse_character(lexer);
    return SSL_INVALID;
}

const SslToken *ssl_lex(Arena *arena, Diags *diags, const Source *source) {
    Lexer lexer = {arena, diags, source, source->text.start};
    VEC(SslToken) tokens = {0};
    do {
        lexer.starts_line = !tokens.count;
        skip_blanks(&lexer);
        const char *start = lexer.at;
        SslToken token = {SSL_END, lexer.starts_line};
        if (is_name_char(*start) || (*start & 0x80))
            read_word(&lexer, &token);
        else if (*start)
            token.kind = read_mark(&lexer);
        token.span = span_from(&lexer, start);
        PUSH(arena, tokens, token);
    } while (LAST(tokens).kind != SSL_END);
    return tokens.items;
}
