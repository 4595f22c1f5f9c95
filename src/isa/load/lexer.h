// The tokens of the description language.
#pragma once

#include "base/diag.h"

typedef enum __attribute__((packed)) {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK,
    TOKEN_INVALID, // already reported
} TokenKind;

typedef struct Token Token;
struct Token {
    TokenKind kind;
    bool starts_line, is_unindented;
    uint8_t bits;        // of a number whose digits give it a width, if that is at most 64
    uint32_t doc_length; // of the `///` lines above it, with all up to the token itself
    Text text;           // of a string: with its quotes
    Span span;
    uint64_t value;     // of a number
    const Token *owner; // in a copy of a device: the name that it is attached under
};

typedef VEC(Token) Tokens;

// Splits `text`, which lies at `offset` in the sources. The last token is TOKEN_END.
Tokens lex_description(Arena *arena, Diags *diags, Text text, uint32_t offset);

static inline bool token_is(const Token *token, const char *text) {
    return token->kind != TOKEN_END && token->text.start[0] == text[0] &&
           text_is(token->text, text);
}

// What lies between a string's quotes, as written.
static inline Text string_inside(const Token *string) {
    return (Text){string->text.start + 1, string->text.length - 2};
}

static inline Span string_inside_span(const Token *string) {
    return (Span){string->span.offset + 1, string->span.length - 2};
}

// The same with its escapes read. A zero follows.
Text string_value(Arena *arena, const Token *string);

// The text of the `///` lines above a token, or NULL.
const char *token_doc(Arena *arena, const Token *token);

// The bits of a number that its `?` digits stand for.
uint64_t token_ignored_bits(const Token *number);
