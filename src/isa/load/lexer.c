#include "isa/load/lexer.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *start, *at, *end;
    uint32_t offset;
    Token token; // the one being read
} Lexer;

static Span span_from(const Lexer *lexer, const char *start) {
    return (Span){lexer->offset + (uint32_t)(start - lexer->start), (uint32_t)(lexer->at - start)};
}

static bool looks_at(const Lexer *lexer, const char *text) {
    size_t length = strlen(text);
    return (size_t)(lexer->end - lexer->at) >= length && memcmp(lexer->at, text, length) == 0;
}

static void skip_line_comment(Lexer *lexer) {
    bool is_doc = looks_at(lexer, "///") && !looks_at(lexer, "////") && lexer->token.starts_line;
    const char *start = lexer->at;
    while (lexer->at < lexer->end && *lexer->at != '\n')
        lexer->at++;
    if (!is_doc)
        return;
    enum { LONGEST_DOC = 1 << 16 };
    const char *earlier = lexer->token.doc;
    if (!earlier || strlen(earlier) < LONGEST_DOC)
        lexer->token.doc =
            arena_printf(lexer->arena, "%s%s%.*s", earlier ? earlier : "", earlier ? "\n" : "",
                         TEXT_ARGS(text_trim(text_between(start + 3, lexer->at))));
}

static void skip_block_comment(Lexer *lexer) {
    lexer->at += 2;
    Span opening = span_from(lexer, lexer->at - 2);
    while (lexer->at < lexer->end && !looks_at(lexer, "*/"))
        lexer->token.starts_line |= *lexer->at++ == '\n';
    if (lexer->at == lexer->end)
        diag_error(lexer->diags, opening, "this comment is never closed with `*/`");
    else
        lexer->at += 2;
}

static void skip_blanks(Lexer *lexer) {
    while (lexer->at < lexer->end) {
        size_t blank = *lexer->at == ' ' ? 1 : blank_length(lexer->at);
        if (blank) {
            lexer->at += blank;
        } else if (*lexer->at == '\n') {
            lexer->at++;
            lexer->token.starts_line = true;
        } else if (looks_at(lexer, "//")) {
            skip_line_comment(lexer);
        } else if (looks_at(lexer, "/*")) {
            skip_block_comment(lexer);
        } else {
            return;
        }
    }
}

// Digits of which each stands for `digit_bits` bits.
static bool read_bit_digits(Token *token, Text digits, int digit_bits) {
    size_t bits = 0;
    for (size_t i = 0; i < digits.length; i++) {
        char c = digits.start[i];
        if (c == '_')
            continue;
        if ((c != '?' && digit_value(c) >> digit_bits) ||
            (token->value | token->ignored) >> (64 - digit_bits))
            return false;
        token->value = token->value << digit_bits | (uint64_t)(c == '?' ? 0 : digit_value(c));
        token->ignored = token->ignored << digit_bits | (c == '?' ? bit_mask(digit_bits) : 0);
        bits += (size_t)digit_bits;
    }
    token->bits = bits <= 64 ? (uint8_t)bits : 0;
    return bits > 0;
}

static TokenKind lex_number(Lexer *lexer) {
    const char *start = lexer->at;
    char style = *start == '0' ? to_lower(start[1]) : '\0';
    int digit_bits = style == 'x' ? 4 : style == 'o' ? 3 : style == 'b' ? 1 : 0;
    while (lexer->at < lexer->end &&
           (is_name_char(*lexer->at) || (digit_bits && *lexer->at == '?')))
        lexer->at++;
    if (digit_bits ? read_bit_digits(&lexer->token, text_between(start + 2, lexer->at), digit_bits)
                   : read_digits(text_between(start, lexer->at), 10, &lexer->token.value))
        return TOKEN_NUMBER;
    diag_error(lexer->diags, span_from(lexer, start),
               "`%.*s` is not a number of up to 64 bits; write 12, 0xC, 0b1100 or 0o14",
               TEXT_ARGS(text_between(start, lexer->at)));
    return TOKEN_INVALID;
}

static TokenKind lex_string(Lexer *lexer) {
    const char *start = lexer->at++;
    bool is_raw = *start == '`', is_sound = true;
    while (lexer->at < lexer->end && *lexer->at != *start && (is_raw || *lexer->at != '\n')) {
        const char *character = lexer->at;
        if (is_raw || *character != '\\') {
            lexer->at++;
        } else if (read_escape(&lexer->at) < 0) {
            diag_error(lexer->diags, span_from(lexer, character),
                       "unknown escape; write `\\\\` for a backslash");
            is_sound = false;
        }
    }
    if (lexer->at >= lexer->end || *lexer->at != *start) {
        diag_error(lexer->diags, span_from(lexer, start), "the closing %c is missing", *start);
        return TOKEN_INVALID;
    }
    lexer->at++;
    return is_sound ? TOKEN_STRING : TOKEN_INVALID;
}

static TokenKind lex_character(Lexer *lexer) {
    const char *start = lexer->at;
    if (lex_string(lexer) == TOKEN_INVALID)
        return TOKEN_INVALID;
    Text bytes = string_value(lexer->arena, &(Token){.text = text_between(start, lexer->at)});
    lexer->token.value = (unsigned char)bytes.start[0];
    if (bytes.length == 1)
        return TOKEN_NUMBER;
    diag_error(lexer->diags, span_from(lexer, start),
               "single quotes hold one character; write text in double quotes");
    return TOKEN_INVALID;
}

static size_t mark_length(const char *at) {
    bool is_doubled = at[1] == at[0];
    if (is_doubled && (*at == '<' || *at == '>'))
        return at[2] == '=' ? 3 : 2;
    if ((is_doubled && strchr("&|.", *at)) || (at[1] == '=' && strchr("=!<>+-*/%&|^", *at)) ||
        (at[0] == '=' && at[1] == '>'))
        return 2;
    return strchr("{}()[],;:.=+-*/%&|^~!<>?", *at) ? 1 : 0;
}

static TokenKind lex_token(Lexer *lexer) {
    const char *start = lexer->at;
    if (start >= lexer->end)
        return TOKEN_END;
    if (is_digit(*start))
        return lex_number(lexer);
    if (*start == '"' || *start == '`')
        return lex_string(lexer);
    if (*start == '\'')
        return lex_character(lexer);
    if (is_name_start(*start)) {
        while (lexer->at < lexer->end && is_name_char(*lexer->at))
            lexer->at++;
        return TOKEN_NAME;
    }
    size_t length = mark_length(start);
    lexer->at += length ? length : character_length(start);
    if (length)
        return TOKEN_MARK;
    diag_error(lexer->diags, span_from(lexer, start), "%s has no meaning here%s",
               describe_character(lexer->arena, start),
               *start == '#' ? "; a comment starts with `//`" : "");
    return TOKEN_INVALID;
}

Tokens lex_description(Arena *arena, Diags *diags, Text text, uint32_t offset) {
    Lexer lexer = {arena, diags, text.start, text.start, text.start + text.length, offset};
    Tokens tokens = {0};
    do {
        lexer.token = (Token){.starts_line = !tokens.count};
        skip_blanks(&lexer);
        const char *start = lexer.at;
        lexer.token.is_unindented = start == text.start || start[-1] == '\n';
        lexer.token.kind = lex_token(&lexer);
        lexer.token.text = text_between(start, lexer.at);
        lexer.token.span = span_from(&lexer, start);
        PUSH(arena, tokens, lexer.token);
    } while (lexer.token.kind != TOKEN_END);
    return tokens;
}

Text string_value(Arena *arena, const Token *string) {
    Text inside = string_inside(string);
    char *value = arena_alloc(arena, inside.length + 1);
    size_t length = 0;
    for (const char *at = inside.start; at < inside.start + inside.length;)
        value[length++] =
            (char)(*at == '\\' && *string->text.start != '`' ? read_escape(&at) : *at++);
    return (Text){value, length};
}
