// The tokens of SSL.
#pragma once

#include "base/diag.h"

typedef enum {
    SSL_END,
    SSL_INVALID, // already reported
    SSL_NAME,
    SSL_NUMBER,

    SSL_VAR,
    SSL_FUNC,
    SSL_RETURN,
    SSL_IF,
    SSL_WHILE,
    SSL_FOR,
    SSL_PRINT,
    SSL_ELSE,

    // A mark comes before any that it starts with.
    SSL_OR,
    SSL_AND,
    SSL_EQUAL,
    SSL_UNEQUAL,
    SSL_AT_MOST,
    SSL_AT_LEAST,
    SSL_LESS,
    SSL_GREATER,
    SSL_PLUS,
    SSL_MINUS,
    SSL_TIMES,
    SSL_NOT,
    SSL_ASSIGN,
    SSL_COMMA,
    SSL_SEMICOLON,
    SSL_OPEN_PAREN,
    SSL_CLOSE_PAREN,
    SSL_OPEN_BRACKET,
    SSL_CLOSE_BRACKET,
    SSL_OPEN_BRACE,
    SSL_CLOSE_BRACE,

    SSL_TOKEN_COUNT,
    SSL_FIRST_KEYWORD = SSL_VAR,
    SSL_FIRST_MARK = SSL_OR,
} SslTokenKind;

enum { SSL_WORD_BITS = 16 };

// Of the keywords and marks.
extern const char *const ssl_spellings[SSL_TOKEN_COUNT];

typedef struct {
    SslTokenKind kind;
    bool starts_line;
    bool is_misspelt; // a name with a letter that has been reported
    uint16_t value;   // of a number
    Span span;
    Text text; // of a name: in lower case
} SslToken;

// The last token is SSL_END.
const SslToken *ssl_lex(Arena *arena, Diags *diags, const Source *source);

// The token as it is written.
static inline Text ssl_written(const Diags *diags, const SslToken *token) {
    return sources_text(diags->sources, token->span);
}
