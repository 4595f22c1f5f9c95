#include "jv/front/lexer.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    Arena *arena;
    Diags *diags;
    const Source *source;
    Lexed *lexed;
    const char *at;
    int line;
} Lexer;

static bool refuse(const Lexer *l, const char *code, const char *start, const char *why) {
    jv_report(l->diags, code, source_span(l->source, start, MAX(l->at, start + 1)), "%s", why);
    return false;
}

static const char *end_of_name(const char *at) {
    while (is_name_char(*at))
        at++;
    return at;
}

static const char *after_blanks(const char *at) {
    return at + strspn(at, " \t");
}

// A number, or a name that may follow that of a class.
static const char *end_of_argument(const char *at) {
    at = end_of_name(at + (*at == '-'));
    return *at == '.' && is_name_char(at[1]) ? end_of_name(at + 1) : at;
}

static void find_directives(Lexer *l, const char *start, const char *end) {
    for (const char *at = start; at < end; at++) {
        if (strncasecmp(at, "jvc.", strlen("jvc.")) != 0 || is_name_char(at[-1]))
            continue;
        const char *name = at + strlen("jvc."), *name_end = end_of_name(name);
        bool has_argument = *after_blanks(name_end) == '=';
        const char *argument = has_argument ? after_blanks(after_blanks(name_end) + 1) : name_end,
                   *stop = has_argument ? end_of_argument(argument) : name_end;
        PUSH(l->arena, l->lexed->directives,
             (Directive){text_between(name, name_end), text_between(argument, stop),
                         source_span(l->source, at, stop), l->line});
        at = stop - 1;
    }
}

static bool skip_comment(Lexer *l) {
    const char *start = l->at;
    bool is_block = start[1] == '*';
    const char *end = is_block ? strstr(start + 2, "*/") : start + strcspn(start, "\n");
    if (!end)
        return refuse(l, "E1", start, "this comment has no `*/`");
    if (!memchr(start, '\n', (size_t)(end - start)))
        find_directives(l, start + 2, end);
    for (; l->at < end; l->at++)
        l->line += *l->at == '\n';
    l->at += is_block ? 2 : 0;
    return true;
}

static bool read_real(Lexer *l, JvToken *token) {
    const char *start = l->at;
    char *end;
    token->kind = JV_REAL;
    token->real = strtod(start, &end);
    token->bits = to_lower(*end) == 'f' ? 32 : 64;
    token->real = token->bits == 32 ? strtof(start, NULL) : token->real;
    l->at = end + (to_lower(*end) == 'f' || to_lower(*end) == 'd');
    if (is_name_char(*l->at))
        return refuse(l, "E1", start, "this is no number");
    return !isinf(token->real) || refuse(l, "E7", start, "this number is too large for its type");
}

// As in Java, the least number is written with its minus sign; the parser sees to that.
static bool read_integer(Lexer *l, JvToken *token) {
    const char *start = l->at;
    int base = start[0] != '0' ? 10 : to_lower(start[1]) == 'x' ? 16 : 8;
    l->at = end_of_name(start);
    token->kind = JV_INTEGER;
    token->bits = to_lower(l->at[-1]) == 'l' ? 64 : 32;
    Text digits = text_between(start + (base == 16 ? 2 : 0), l->at - (token->bits == 64));
    bool has_digits = digits.length;
    for (size_t i = 0; i < digits.length; i++)
        has_digits &= digit_value(digits.start[i]) < base;
    if (!has_digits)
        return refuse(l, "E1", start,
                      base == 8 && is_digit(start[1])
                          ? "this is no number; one that starts with 0 is octal"
                          : "this is no number of Java 6, which has decimal, octal and hexadecimal "
                            "digits, and no `_`");
    uint64_t most = base == 10 ? (uint64_t)1 << (token->bits - 1) : bit_mask(token->bits);
    if (read_digits(digits, base, &token->integer) && token->integer <= most)
        return true;
    return refuse(l, "E7", start,
                  token->bits == 32 ? "this is too large for an `int`; end it with `L`"
                                    : "this is too large for a `long`");
}

static bool read_number_token(Lexer *l, JvToken *token) {
    bool is_hex = l->at[0] == '0' && to_lower(l->at[1]) == 'x';
    const char *after = is_hex ? l->at + 2 + strspn(l->at + 2, "0123456789abcdefABCDEF.")
                               : l->at + strspn(l->at, "0123456789");
    bool is_real = *after && strchr(is_hex ? "p" : ".efd", to_lower(*after));
    return (is_real ? read_real : read_integer)(l, token);
}

// Gives -1 if there is no such escape.
static int64_t read_character(Lexer *l) {
    uint64_t code = character_code(l->at);
    if (*l->at != '\\') {
        l->at += character_length(l->at);
        return (int64_t)code;
    }
    bool is_unicode = l->at[1] == 'u';
    size_t digits =
        is_unicode ? strspn(l->at + 2, "0123456789abcdefABCDEF") : strspn(l->at + 1, "01234567");
    if (!digits || (is_unicode && digits < 4))
        return read_escape(&l->at);
    Text number = {l->at + 1 + is_unicode, MIN(digits, is_unicode ? 4U : l->at[1] > '3' ? 2U : 3U)};
    read_digits(number, is_unicode ? 16 : 8, &code);
    l->at = number.start + number.length;
    return (int64_t)code;
}

static bool read_quoted(Lexer *l, JvToken *token) {
    const char *start = l->at++;
    Writer text = writer_in_memory(l->arena);
    int count = 0;
    for (; *l->at != *start; count++) {
        const char *from = l->at;
        if (!*from || *from == '\n')
            return refuse(l, "E1", start, "the closing quote is missing");
        int64_t code = read_character(l);
        if (code < 0 || (*start == '"' && *from == '\\' && (!code || code > INT8_MAX)))
            return refuse(l, "E1", from, "this escape cannot be used here");
        if (*from == '\\')
            write_char(&text, (char)code);
        else
            write_text(&text, text_between(from, l->at));
        token->integer = (uint64_t)code;
    }
    l->at++;
    token->kind = *start == '"' ? JV_STRING : JV_INTEGER;
    token->bits = 16;
    token->text = text_of(writer_string(&text));
    return *start == '"' || (count == 1 && token->integer <= UINT16_MAX) ||
           refuse(l, "E1", start, "a character has one letter between its quotes");
}

static bool read_mark(Lexer *l, JvToken *token) {
    static const char *const long_marks[] = {
        ">>>=", ">>>", "<<=", ">>=", "...", "<<", ">>", "<=", ">=", "==", "!=", "&&",
        "||",   "++",  "--",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "+:"};
    size_t length = strchr("{}()[];,.?:=<>+-*/%&|^~!@", *l->at) ? 1 : 0;
    for (size_t i = 0; i < COUNT(long_marks) && length == 1; i++)
        length =
            strncmp(l->at, long_marks[i], strlen(long_marks[i])) == 0 ? strlen(long_marks[i]) : 1;
    if (!length)
        return refuse(l, "E1", l->at,
                      arena_printf(l->arena, "%s cannot stand outside a comment or a string",
                                   describe_character(l->arena, l->at)));
    token->kind = JV_MARK;
    l->at += length;
    return true;
}

static bool read_text(Lexer *l, JvToken *token) {
    const char *at = l->at;
    if (is_digit(*at) || (*at == '.' && is_digit(at[1])))
        return read_number_token(l, token);
    if (*at == '"' || *at == '\'')
        return read_quoted(l, token);
    if (!is_name_start(*at))
        return read_mark(l, token);
    token->kind = JV_NAME;
    l->at = end_of_name(at);
    return true;
}

static bool read_token(Lexer *l) {
    const char *start = l->at;
    JvToken token = {.line = l->line};
    if (!read_text(l, &token))
        return false;
    token.text = token.kind == JV_STRING ? token.text : text_between(start, l->at);
    token.span = source_span(l->source, start, l->at);
    PUSH(l->arena, l->lexed->tokens, token);
    return true;
}

bool jv_lex(Arena *arena, Diags *diags, const Source *source, Lexed *lexed) {
    Lexer l = {arena, diags, source, lexed, source->text.start, 1};
    while (*l.at) {
        size_t blank = *l.at == '\n' || *l.at == '\r' || *l.at == '\f' ? 1 : blank_length(l.at);
        bool is_comment = *l.at == '/' && (l.at[1] == '/' || l.at[1] == '*');
        l.line += *l.at == '\n';
        if (blank)
            l.at += blank;
        else if (is_comment ? !skip_comment(&l) : !read_token(&l))
            return false;
    }
    PUSH(arena, lexed->tokens,
         (JvToken){JV_END, text_of(""), source_span(source, l.at, l.at), l.line});
    return true;
}
