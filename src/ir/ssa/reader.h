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

// Reports the first problem, at the place that has been reached.
void reject_text(Reader *r, const char *problem);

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
        reject_text(r, arena_printf(r->scratch, "expected `%c`", mark));
}

static inline void skip_empty_lines(Reader *r) {
    while (accept(r, '\n')) {
    }
}

static inline void end_line(Reader *r) {
    if (peek(r) && !accept(r, '\n'))
        reject_text(r, "expected the end of the line");
    skip_empty_lines(r);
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
    reject_text(r, arena_printf(r->scratch, "expected a number from %s to %s",
                                wide_decimal(r->scratch, least), wide_decimal(r->scratch, most)));
    return least;
}

// No list in the text can be longer than the text.
static inline size_t take_index(Reader *r) {
    return take_number(r, 0, (uint64_t)MIN(r->end - r->start, INT32_MAX));
}

// The name that a word spells.
const char *unescape_name(Reader *r, Text word);

// A `!` and a place, if that is next; else nowhere.
Span accept_place(Reader *r);

// read_debug.c. The first reads a `unit` or a `type`, if one is next; the others a `^` and its
// number, if those are.
bool accept_debug_data(Reader *r);
DebugVariable *accept_variable(Reader *r);
DebugFunction *accept_declaration(Reader *r);
