#include "isa/load/parser.h"

static const Token NO_TOKEN = {.kind = TOKEN_END, .text = {"\"\"", 2}};

const Token *peek_ahead(const Parser *p, size_t distance) {
    return p->has_failed || distance >= (size_t)(p->end - p->at) ? &NO_TOKEN : p->at + distance;
}

Span span_since(const Parser *p, const Token *first) {
    return span_join(first->span, p->at[-1].span);
}

const Token *take_token(Parser *p) {
    return at_end(p) ? &NO_TOKEN : p->at++;
}

bool accept_words(Parser *p, const char *words) {
    for (size_t count = 0;; count++) {
        const Token *token = peek_ahead(p, count);
        size_t length = token->text.length;
        if (*words != *token->text.start || token->kind == TOKEN_END ||
            strncmp(words, token->text.start, length) != 0 ||
            (words[length] && words[length] != ' '))
            return false;
        if (!words[length]) {
            p->at += count + 1;
            return true;
        }
        words += length + 1;
    }
}

void fail_at(Parser *p, Span at, const char *format, ...) {
    if (!p->has_failed) {
        va_list values;
        va_start(values, format);
        diag_report(p->diags, SEVERITY_ERROR, at, format, values);
        va_end(values);
    }
    p->has_failed = true;
}

void fail_expecting(Parser *p, const char *what) {
    const Token *found = peek(p);
    if (p->has_failed || found->kind == TOKEN_INVALID)
        p->has_failed = true;
    else if (found->kind == TOKEN_END)
        fail_at(p, (Span){p->at[-1].span.offset + p->at[-1].span.length, 0}, "expected %s", what);
    else
        fail_at(p, found->span, "expected %s, not `%.*s`", what, TEXT_ARGS(found->text));
}

bool expect_words(Parser *p, const char *words) {
    if (accept_words(p, words))
        return true;
    fail_expecting(p, arena_printf(p->arena, "`%s`", words));
    return false;
}

static const Token *expect_kind(Parser *p, TokenKind kind, const char *what) {
    if (peek(p)->kind != kind)
        fail_expecting(p, what);
    return take_token(p);
}

const Token *expect_name(Parser *p, const char *what) {
    return expect_kind(p, TOKEN_NAME, what);
}

const Token *expect_string(Parser *p, const char *what) {
    if (peek(p)->kind != TOKEN_STRING)
        fail_expecting(p, arena_printf(p->arena, "%s in double quotes", what));
    return take_token(p);
}

const char *expect_text(Parser *p, const char *what) {
    const Token *string = expect_string(p, what);
    const char *text = string_value(p->arena, string).start;
    if (!*text)
        fail_at(p, string->span, "%s cannot be empty", what);
    return text;
}

// Moves to the line after the one that starts at `start`, stepping over brackets.
static void skip_line(Parser *p, const Token *start) {
    const Token *failure = p->at;
    int depth = 0;
    for (p->at = start; p->at < p->end; p->at++) {
        bool closes = token_is(p->at, "}");
        if (depth == 0 && (closes || (p->at > start && p->at >= failure && p->at->starts_line &&
                                      !token_is(p->at - 1, ","))))
            break;
        depth += token_is(p->at, "{") - closes;
    }
    p->has_failed = p->at == p->end;
}

void parse_lines(Parser *p, void (*parse_line)(Parser *p, void *context), void *context) {
    const Token *opening = peek(p);
    if (!expect_words(p, "{"))
        return;
    bool has_errors = false;
    while (!at_end(p) && !token_is(p->at, "}")) {
        const Token *start = p->at;
        if (accept_words(p, ";"))
            continue;
        parse_line(p, context);
        if (line_continues(p))
            fail_expecting(p, "the end of the line");
        if (p->has_failed) {
            has_errors = true;
            skip_line(p, start);
        }
    }
    if (!accept_words(p, "}"))
        fail_at(p, opening->span, "this `{` is never closed");
    p->has_failed |= has_errors;
}

void parse_setting(Parser *p, const Setting *table, void *context) {
    for (const Setting *setting = table; setting->words; setting++)
        if (accept_words(p, setting->words)) {
            setting->parse(p, context);
            return;
        }
    Writer choices = writer_in_memory(p->arena);
    for (const Setting *setting = table; setting->words; setting++) {
        const char *before = setting == table ? "" : setting[1].words ? ", " : " or ";
        write_format(&choices, "%s`%s`", before, setting->words);
    }
    fail_expecting(p, writer_string(&choices));
}

typedef struct {
    const Setting *table;
    void *context;
} SettingsBlock;

static void parse_settings_line(Parser *p, void *context) {
    const SettingsBlock *block = context;
    parse_setting(p, block->table, block->context);
}

void parse_settings(Parser *p, const Setting *table, void *context) {
    parse_lines(p, parse_settings_line, &(SettingsBlock){table, context});
}
