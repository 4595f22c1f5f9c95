// A file of `key=value` lines that says how to run a core.
#pragma once

#include "base/diag.h"

typedef struct {
    Text text;
    Span span;
} JvWord;

typedef VEC(JvWord) JvWords;

typedef struct {
    JvWord path;
    JvWords values;
    uint64_t position; // of an `at`: how many samples come before it
} JvParam;

typedef VEC(JvParam) JvParamList;

typedef struct {
    JvParam arguments, blocks, output_blocks; // their paths are their keys, if they are given
    JvParamList settings, changes, readings;  // `set`, `at` in order of position, and `get`
} JvParams;

// False if it reported an error.
bool jv_read_params(Arena *arena, Diags *diags, const Source *source, JvParams *params);

// Reports unless it is a whole number from `least` to `most`.
bool jv_word_number(Diags *diags, JvWord word, Wide least, Wide most, Wide *number);
