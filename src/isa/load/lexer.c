#include "isa/load/lexer.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *start, *at, *end;
    uint32_t offset;
    Token token;     // the one being read,
    const char *doc; // and the first `///` line above it
} Lexer;

static Span span_from(const Lexer *lexer, const char *start) {
    return (Span){lexer->offset + (uint32_t)(start - lexer->start), (uint32_t)(lexer->at - start)};
}

// A zero follows the source, so `at[1]` can always be read.
static bool looks_at(const Lexer *lexer, const char marks[2]) {
    return lexer->at[0] == marks[0] && lexer->at[1] == marks[1] && lexer->at + 2 <= lexer->end;
}

static bool starts_doc(const char *at) {
    return strncmp(at, "///", 3) == 0 && at[3] != '/';
}

static void skip_line_comment(Lexer *lexer) {
    if (!lexer->doc && lexer->token.starts_line && starts_doc(lexer->at))
        lexer->doc = lexer->at;
    const char *line_end = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at));
    lexer->at = line_end ? line_end : lexer->end;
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
        if (*lexer->at == ' ') {
            lexer->at++;
        } else if (*lexer->at == '\n') {
            lexer->at++;
            lexer->token.starts_line = true;
        } else if (looks_at(lexer, "//")) {
            skip_line_comment(lexer);
        } else if (looks_at(lexer, "/*")) {
            skip_block_comment(lexer);
        } else if (!is_name_char(*lexer->at) && blank_length(lexer->at)) {
            lexer->at += blank_length(lexer->at);
        } else {
            return;
        }
    }
}

// How many bits each digit of a number stands for; 0 if it is decimal.
static int bits_per_digit(const char *number) {
    char style = *number == '0' ? to_lower(number[1]) : '\0';
    return style == 'x' ? 4 : style == 'o' ? 3 : style == 'b' ? 1 : 0;
}

// Reads the digits, and gives the bits of those that are `?` in `*ignored`.
static bool read_bit_digits(Token *token, Text number, uint64_t *ignored) {
    int digit_bits = bits_per_digit(number.start);
    size_t bits = 0;
    for (size_t i = 2; i < number.length; i++) {
        char c = number.start[i];
        if (c == '_')
            continue;
        if ((c != '?' && digit_value(c) >> digit_bits) ||
            (token->value | *ignored) >> (64 - digit_bits))
            return false;
        token->value = token->value << digit_bits | (uint64_t)(c == '?' ? 0 : digit_value(c));
        *ignored = *ignored << digit_bits | (c == '?' ? bit_mask(digit_bits) : 0);
        bits += (size_t)digit_bits;
    }
    token->bits = bits <= 64 ? (uint8_t)bits : 0;
    return bits > 0;
}

uint64_t token_ignored_bits(const Token *number) {
    uint64_t ignored = 0;
    if (number->kind == TOKEN_NUMBER && bits_per_digit(number->text.start))
        read_bit_digits(&(Token){0}, number->text, &ignored);
    return ignored;
}

static TokenKind lex_number(Lexer *lexer) {
    const char *start = lexer->at;
    int digit_bits = bits_per_digit(start);
    while (lexer->at < lexer->end &&
           (is_name_char(*lexer->at) || (digit_bits && *lexer->at == '?')))
        lexer->at++;
    if (digit_bits ? read_bit_digits(&lexer->token, text_between(start, lexer->at), &(uint64_t){0})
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
    bool is_doubled = at[1] == at[0], is_before_equals = at[1] == '=';
    switch (*at) {
    case '<':
    case '>': return is_doubled ? 2U + (at[2] == '=') : 1U + is_before_equals;
    case '&':
    case '|': return 1U + (is_doubled || is_before_equals);
    case '.': return 1U + is_doubled;
    case '=': return 1U + (is_doubled || at[1] == '>');
    case '!':
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
    case '^': return 1U + is_before_equals;
    default: return strchr("(){}[],;:~?", *at) ? 1 : 0;
    }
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
               *start == '#'   ? "; a comment starts with `//`"
               : *start == '$' ? "; a hexadecimal number starts with `0x`"
                               : "");
    return TOKEN_INVALID;
}

Tokens lex_description(Arena *arena, Diags *diags, Text text, uint32_t offset) {
    enum { USUAL_TOKEN_LENGTH = 5, MOST_RESERVED = 8192 };
    Lexer lexer = {arena, diags, text.start, text.start, text.start + text.length, offset};
    Tokens tokens = {0};
    RESERVE(arena, tokens, MIN(text.length / USUAL_TOKEN_LENGTH, MOST_RESERVED) + 3);
    do {
        lexer.doc = NULL;
        lexer.token = (Token){.starts_line = !tokens.count};
        skip_blanks(&lexer);
        const char *start = lexer.at;
        lexer.token.is_unindented = start == text.start || start[-1] == '\n';
        lexer.token.doc_length = lexer.doc ? (uint32_t)(start - lexer.doc) : 0;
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

const char *token_doc(Arena *arena, const Token *token) {
    if (!token->doc_length)
        return NULL;
    const char *end = token->text.start, *at = end - token->doc_length;
    char *doc = arena_alloc(arena, token->doc_length), *out = doc;
    while (at < end) {
        const char *line_end = strchrnul(at, '\n');
        Text line = text_trim(text_between(at, MIN(line_end, end)));
        if (line.length >= 3 && starts_doc(line.start)) {
            Text words = text_trim(text_between(line.start + 3, line.start + line.length));
            out = mempcpy(out, words.start, words.length);
            *out++ = '\n';
        }
        at = line_end + 1;
    }
    out[-1] = '\0';
    return doc;
}
