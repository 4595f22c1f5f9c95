// A cursor over the tokens of one declaration. After its first syntax error it
// reports nothing more and acts as if at the end, so callers need few checks.
#pragma once

#include "isa/load/lexer.h"

typedef struct Loader Loader;

typedef struct {
    Loader *loader;
    Arena *arena;
    Diags *diags;
    const Token *at, *end;
    bool has_failed;
    int depth;
    bool is_inherited; // its declaration is
} Parser;

extern const Token NO_TOKEN; // a TOKEN_END that can pass for an empty string

// NO_TOKEN past the declaration's last token.
static inline const Token *peek_ahead(const Parser *p, size_t distance) {
    return p->has_failed || distance >= (size_t)(p->end - p->at) ? &NO_TOKEN : p->at + distance;
}

static inline const Token *peek(const Parser *p) {
    return peek_ahead(p, 0);
}

static inline bool at_end(const Parser *p) {
    return p->has_failed || p->at >= p->end;
}

// Whether what follows belongs to the same line of a block.
static inline bool line_continues(const Parser *p) {
    return !at_end(p) && !p->at->starts_line && !token_is(p->at, "}") && !token_is(p->at, ";");
}

// The span from `first` to the last token taken.
Span span_since(const Parser *p, const Token *first);

const Token *take_token(Parser *p);

// `words` is a token, or several with blanks between. Takes all of them or none.
bool accept_all_words(Parser *p, const char *words);

// The same, but most tries end at the first character.
static inline bool accept_words(Parser *p, const char *words) {
    return p->at < p->end && *p->at->text.start == *words && accept_all_words(p, words);
}

bool expect_words(Parser *p, const char *words);

// After a failure these give an empty token. `what` names the thing for the message.
const Token *expect_name(Parser *p, const char *what);
const Token *expect_string(Parser *p, const char *what);

// The value of a string that is not empty.
const char *expect_text(Parser *p, const char *what);

// Several of those, with commas between.
Strings expect_texts(Parser *p, const char *what);

void fail_at(Parser *p, Span at, const char *format, ...) PRINTF_LIKE(3, 4);
void fail_expecting(Parser *p, const char *what);

// Parses `{ LINE ... }`. After an error in one line it goes on with the next.
void parse_lines(Parser *p, void (*parse_line)(Parser *p, void *context), void *context);

typedef struct {
    const char *words;                       // that start it; NULL ends a table
    void (*parse)(Parser *p, void *context); // takes the rest; NULL if there is no more to it
    bool may_repeat;                         // in one block
    size_t flag_offset;                      // without `parse`: of the bool that it sets
} Setting;

// A setting that is just its words, and sets a bool of the context.
#define FLAG_SETTING(words, Context, member)                                                       \
    { words, .flag_offset = offsetof(Context, member) }

// Parses one setting of `table`, or else says which there are.
const Setting *parse_setting(Parser *p, const Setting *table, void *context);

// Parses any number of settings, each after a comma.
void parse_attributes(Parser *p, const Setting *table, void *context);

// Takes the first of `count` choices that follows, or else says which there are and gives -1.
int expect_choice(Parser *p, const char *const *choices, size_t count);

// Parses a block with one setting on each line.
void parse_settings(Parser *p, const Setting *table, void *context);
