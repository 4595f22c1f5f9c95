#include "isa/load/parser.h"

const Token NO_TOKEN = {.kind = TOKEN_END, .text = {"\"\"", 2}};

Span span_since(const Parser *p, const Token *first) {
    return span_join(first->span, p->at[-1].span);
}

const Token *take_token(Parser *p) {
    return at_end(p) ? &NO_TOKEN : p->at++;
}

bool accept_all_words(Parser *p, const char *words) {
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

Strings expect_texts(Parser *p, const char *what) {
    Strings texts = {0};
    do
        PUSH(p->arena, texts, expect_text(p, what));
    while (accept_words(p, ","));
    return texts;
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

static void fail_expecting_one_of(Parser *p, const char *const *choices, size_t count) {
    Writer list = writer_in_memory(p->arena);
    for (size_t i = 0; i < count; i++)
        write_format(&list, "%s`%s`", !i ? "" : i + 1 < count ? ", " : " or ", choices[i]);
    fail_expecting(p, writer_string(&list));
}

int expect_choice(Parser *p, const char *const *choices, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (accept_words(p, choices[i]))
            return (int)i;
    fail_expecting_one_of(p, choices, count);
    return -1;
}

const Setting *parse_setting(Parser *p, const Setting *table, void *context) {
    for (const Setting *setting = table; setting->words; setting++) {
        if (!accept_words(p, setting->words))
            continue;
        if (setting->parse)
            setting->parse(p, context);
        else
            *(bool *)((char *)context + setting->flag_offset) = true;
        return setting;
    }
    Strings choices = {0};
    for (const Setting *setting = table; setting->words; setting++)
        PUSH(p->arena, choices, setting->words);
    fail_expecting_one_of(p, choices.items, choices.count);
    return NULL;
}

void parse_attributes(Parser *p, const Setting *table, void *context) {
    while (accept_words(p, ","))
        parse_setting(p, table, context);
}

typedef struct {
    const Setting *table; // of at most 64
    void *context;
    uint64_t seen;
} SettingsBlock;

static void parse_settings_line(Parser *p, void *context) {
    SettingsBlock *block = context;
    const Token *first = peek(p);
    const Setting *setting = parse_setting(p, block->table, block->context);
    if (!setting || setting->may_repeat)
        return;
    uint64_t bit = (uint64_t)1 << (setting - block->table);
    if (block->seen & bit)
        fail_at(p, first->span, "this block already has a line `%s`", setting->words);
    block->seen |= bit;
}

void parse_settings(Parser *p, const Setting *table, void *context) {
    parse_lines(p, parse_settings_line, &(SettingsBlock){table, context});
}
