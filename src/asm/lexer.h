// The tokens of assembly, in the habits of one dialect. Every mark is a token of
// its own, since any of them may be part of an instruction's syntax.
#pragma once

#include "asm/words.h"

typedef enum {
    ASM_END,
    ASM_WORD,
    ASM_NUMBER,
    ASM_MARK,
    ASM_STRING,    // with its quotes
    ASM_CHARACTER, // likewise
    ASM_ARGUMENT,  // of a pseudo-instruction, in its expansion
    ASM_UNCLOSED,  // a string or a comment
} AsmTokenKind;

typedef struct {
    uint8_t kind;
    char mark; // 0 unless it is one
    bool follows_blank;
    Span span;
    const Keyword *keyword; // may be NULL
    union {
        Word *word;
        uint64_t number;
        const char *start; // of a string or character; it has the length of `span`
        int argument;
    };
} AsmToken;

typedef VEC(AsmToken) AsmTokens;

typedef struct {
    Arena *arena;
    const Dialect *dialect;
    Words *words;
    uint8_t classes[256];
    uint8_t mark_bases[256]; // of numbers that are just such a mark and digits; else 0
    const Keyword *marks[256];
    VEC(AsmToken) literal_numbers; // that are part of some syntax
} AsmLexer;

typedef struct {
    const char *at, *end;
    const char *start; // lies at `offset` in the sources
    uint32_t offset;
    bool is_syntax; // a description's text, which has no comments or strings
} TextCursor;

static inline TextCursor cursor_over(Text text, uint32_t offset) {
    return (TextCursor){text.start, text.start + text.length, text.start, offset};
}

void lexer_open(AsmLexer *lexer, Arena *arena, const Dialect *dialect, Words *words);

// Appends the tokens up to the end of the line or statement, and an ASM_END.
void lex_statement(const AsmLexer *lexer, TextCursor *cursor, AsmTokens *tokens);

// Appends the tokens of literal syntax, with `span` as the place of each.
void lex_syntax(const AsmLexer *lexer, Text text, Span span, AsmTokens *tokens);

// Makes the token one that syntax can name.
Keyword *lexer_keyword(AsmLexer *lexer, const AsmToken *token);

// If `name` would be read as a number, as `$a0` would, its first mark starts none from now on.
void lexer_claim_name(AsmLexer *lexer, const char *name);

bool lexer_is_number_mark(const AsmLexer *lexer, char c);
bool lexer_is_word_char(const AsmLexer *lexer, char c);
void token_write(Writer *out, const AsmToken *token);
