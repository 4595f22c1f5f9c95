// The state of reading the text form, and its tokens. After an error the rest of the text is taken
// to be missing.
#pragma once

#include "base/diag.h"
#include "ir/ssa/words.h"

typedef struct {
    SsaModule *module;
    Diags *diags;
    Arena *scratch;
    const char *name;
    const char *start, *at, *end;
    const Map *taken_names; // not NULL: the text is a library's member
    bool has_failed;
    Map symbols; // by their spelling here
    Map words;   // of values, each with a model of its kind
    VEC(const Source *) files;
    VEC(DebugType *) types;
    VEC(DebugVariable *) variables;
    VEC(DebugFunction *) declarations;

    SsaFunction *function;
    SsaValues values, operands;
} Reader;

static inline void fail(Reader *r, const char *problem) {
    if (r->has_failed)
        return;
    int line = 1, column = 1;
    for (const char *at = r->start; at < r->at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    diag_error(r->diags, (Span){0}, "%s:%d:%d: %s", r->name, line, column, problem);
    r->has_failed = true;
    r->at = r->end;
}

static inline char peek(Reader *r) {
    while (r->at < r->end && (*r->at == ' ' || *r->at == '\t' || *r->at == '\r'))
        r->at++;
    return r->at < r->end ? *r->at : '\0';
}

static inline bool accept(Reader *r, char mark) {
    return peek(r) == mark && r->at++;
}

// The same, with no blank before it.
static inline bool accept_joined(Reader *r, char mark) {
    return r->at < r->end && *r->at == mark && r->at++;
}

static inline void expect(Reader *r, char mark) {
    if (!accept(r, mark))
        fail(r, arena_printf(r->scratch, "expected `%c`", mark));
}

static inline void end_line(Reader *r) {
    if (peek(r) && !accept(r, '\n'))
        fail(r, "expected the end of the line");
    while (accept(r, '\n')) {
    }
}

static inline Text take_word(Reader *r) {
    peek(r);
    const char *start = r->at;
    while (r->at < r->end && (is_name_char(*r->at) || (*r->at && strchr(".$/\\~", *r->at))))
        r->at++;
    return text_between(start, r->at);
}

static inline bool accept_word(Reader *r, const char *word) {
    char first = peek(r);
    const char *start = r->at;
    if (first == *word && text_is(take_word(r), word))
        return true;
    r->at = start;
    return false;
}

// Its place in `words`, or -1.
static inline int accept_one_of(Reader *r, const char *const *words) {
    for (int i = 0; words[i]; i++)
        if (*words[i] && accept_word(r, words[i]))
            return i;
    return -1;
}

static inline uint64_t take_number(Reader *r, uint64_t least, uint64_t most) {
    bool fits = is_digit(peek(r));
    uint64_t number = 0;
    for (; r->at < r->end && is_digit(*r->at); r->at++)
        fits &= !__builtin_mul_overflow(number, 10, &number) &&
                !__builtin_add_overflow(number, *r->at - '0', &number);
    if (fits && number >= least && number <= most)
        return number;
    fail(r, arena_printf(r->scratch, "expected a number from %s to %s",
                         wide_decimal(r->scratch, least), wide_decimal(r->scratch, most)));
    return least;
}

// No list in the text can be longer than the text.
static inline size_t take_index(Reader *r) {
    return take_number(r, 0, (uint64_t)MIN(r->end - r->start, INT32_MAX));
}

static inline const char *unescape(Reader *r, Text word) {
    char *name = arena_alloc(r->module->arena, word.length + 1);
    for (size_t i = 0, length = 0; i < word.length && word.start[i] != '~'; i++) {
        uint64_t code = (uint8_t)word.start[i];
        if (code == '\\' && i + 2 < word.length &&
            read_digits((Text){word.start + i + 1, 2}, 16, &code))
            i += 2;
        name[length++] = (char)code;
    }
    return name;
}

static inline Span take_span(Reader *r) {
    if (!accept(r, '!'))
        return (Span){0};
    size_t file = r->files.count;
    if (accept(r, '='))
        PUSH(r->scratch, r->files,
             sources_find_or_read(r->diags->sources, unescape(r, take_word(r))));
    else if ((file = take_index(r)) >= r->files.count)
        fail(r, "no file has this number");
    expect(r, ':');
    uint64_t line = take_number(r, 0, INT32_MAX);
    expect(r, ':');
    uint64_t column = take_number(r, 0, INT32_MAX);
    const Source *source = r->has_failed ? NULL : r->files.items[file];
    return source ? sources_span_at(r->diags->sources, source, (int)line, (int)column) : (Span){0};
}

// read_debug.c. The first reads a `unit` or a `type`, if one is next; the others a `^` and its
// number, if those are.
bool accept_debug_data(Reader *r);
DebugVariable *accept_variable(Reader *r);
DebugFunction *accept_declaration(Reader *r);
