// Cuts a JavaVerilog source into tokens, and finds the directives in its comments.
#pragma once

#include "jv/report.h"

typedef enum { JV_END, JV_NAME, JV_INTEGER, JV_REAL, JV_STRING, JV_MARK } JvTokenKind;

typedef struct {
    JvTokenKind kind;
    Text text; // of a string: with its escapes read
    Span span;
    int line;
    int bits; // of a number: 32 or 64; 16 for a character
    uint64_t integer;
    double real;
} JvToken;

// `jvc.name=argument`
typedef struct {
    Text name, argument;
    Span span;
    int line;
    bool is_used;
} Directive;

typedef struct {
    VEC(JvToken) tokens;       // the last is JV_END
    VEC(Directive) directives; // by line
} Lexed;

// False if it reported an error.
bool jv_lex(Arena *arena, Diags *diags, const Source *source, Lexed *lexed);
