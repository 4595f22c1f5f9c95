// The tokens of SSL.
#pragma once

#include "base/diag.h"

typedef enum {
    SSL_END,
    SSL_INVALID, // already reported
    SSL_NAME,
    SSL_NUMBER,
    SSL_STRING,
    SSL_DIRECTIVE, // the `#` that starts a line
    SSL_UPDATE,    // an operator with `=` behind it

    // The lexer gives these as names.
    SSL_FUNC,
    SSL_RETURN,
    SSL_IF,
    SSL_WHILE,
    SSL_FOR,
    SSL_PRINT,
    SSL_ELSE,
    // Some revision of the language lets a program declare these as names.
    SSL_VAR,
    SSL_INT,
    SSL_CHAR,
    SSL_SWITCH,
    SSL_CASE,
    SSL_DEFAULT,
    SSL_BREAK,
    SSL_CONTINUE,
    SSL_DO,
    SSL_INTERRUPT,

    SSL_COMMA,
    SSL_SEMICOLON,
    SSL_OPEN_PAREN,
    SSL_CLOSE_PAREN,
    SSL_OPEN_BRACKET,
    SSL_CLOSE_BRACKET,
    SSL_OPEN_BRACE,
    SSL_CLOSE_BRACE,
    SSL_ASSIGN,
    SSL_NOT,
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
    // Revision A has none of these.
    SSL_DIVIDE,
    SSL_REMAINDER,
    SSL_SHIFT_LEFT,
    SSL_SHIFT_RIGHT,
    SSL_SHIFT_IN_ZEROS,
    SSL_BIT_AND,
    SSL_BIT_XOR,
    SSL_BIT_OR,
    SSL_BIT_NOT,
    SSL_QUESTION,
    SSL_COLON,
    SSL_INCREMENT,
    SSL_DECREMENT, // the lexer gives two minus signs

    SSL_TOKEN_COUNT,
    SSL_FIRST_KEYWORD = SSL_FUNC,
    SSL_FIRST_MARK = SSL_COMMA,
} SslTokenKind;

enum { SSL_WORD_BITS = 16, SSL_CHAR_BITS = 8 };

// Of the keywords and marks.
extern const char *const ssl_spellings[SSL_TOKEN_COUNT];

typedef struct {
    SslTokenKind kind;
    bool starts_line;
    bool is_misspelt; // it has been reported
    bool is_expanded; // a name that came from the macro of that name
    uint16_t value;   // of a number; the operator of an update
    Span span;        // for a token of a macro: where that was used
    Text written;
    Text text; // a name in lower case; the bytes of a string
} SslToken;

typedef VEC(SslToken) SslTokens;

typedef struct {
    Arena *arena;
    Diags *diags;
    const Source *source;
    const char *at;
    bool is_quiet; // mistakes are not reported
    bool is_within_line;
} SslLexer;

SslToken ssl_next_token(SslLexer *lexer);

// Whether no further token stands on the present line.
bool ssl_line_ends(SslLexer *lexer);
