// Slices of text, and the facts about characters that all our lexers share.
#pragma once

#include <string.h>

#include "base/arena.h"
#include "base/bits.h"

typedef struct {
    const char *start;
    size_t length;
} Text;

// The two printf arguments for "%.*s".
#define TEXT_ARGS(text) (int)(text).length, (text).start

static inline Text text_of(const char *string) {
    return (Text){string, strlen(string)};
}

static inline Text text_between(const char *start, const char *end) {
    return (Text){start, (size_t)(end - start)};
}

static inline bool text_equal(Text a, Text b) {
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static inline bool text_is(Text text, const char *string) {
    return text_equal(text, text_of(string));
}

static inline bool text_is_among(Text word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (text_is(word, words[i]))
            return true;
    return false;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_name_start(char c) {
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

// One more than a digit's or letter's value; 37 for `_`; else 0.
extern const uint8_t letter_values[256];

static inline bool is_name_char(char c) {
    return letter_values[(unsigned char)c];
}

static inline char to_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
}

// 0..35 for a digit or letter, else 36.
static inline int digit_value(char c) {
    unsigned value = letter_values[(unsigned char)c] - 1U;
    return (int)MIN(value, 36);
}

char *text_copy(Arena *arena, Text text);
char *text_join(Arena *arena, const char *first, const char *second);
char *text_lower(Arena *arena, Text text);
Text text_trim(Text text);
bool text_is_any_case(Text text, const char *string);
bool ends_with_any_case(const char *string, const char *ending);

// The size in bytes of the blank at `at`, or 0. Line feeds are not blanks; the
// no-break and zero-width spaces that come with text pasted from a page are.
size_t blank_length(const char *at);

// The size in bytes of the UTF-8 character at `at`; 1 if it is malformed.
size_t character_length(const char *at);

// How many UTF-16 units the characters take that start in the text.
size_t utf16_length(Text text);

// The code point at `at`; the byte itself if it is malformed.
uint32_t character_code(const char *at);

// Names the character at `at` for a message: "`$`", "`é` (U+00E9)", "byte 0x01".
const char *describe_character(Arena *arena, const char *at);

// Reads the escape whose backslash is at `*at` and steps over it. Returns the
// byte, or -1 if there is no such escape.
int read_escape(const char **at);

// Reads digits, which `_` may separate. False if one is not of `base`, if there
// are none, or if the number needs more than 64 bits.
bool read_digits(Text digits, int base, uint64_t *value);

// Reads a whole number as options write it: a sign, then decimal, 0x, 0b, 0o or $.
bool read_number(Text text, Wide *value);

const char *wide_decimal(Arena *arena, Wide value);

// "" for 1, else "s".
static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// Finds the closest of several names, to answer a misspelling. Start with
// `(Suggestion){.wrong = name}` and offer it every name that would have done.
typedef struct {
    Text wrong, best;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Text candidate);

// "; did you mean `best`?", or "" if nothing came close.
const char *suggestion_hint(Arena *arena, const Suggestion *suggestion);
