// What a test program's comments ask for. docs/commands.md has the notation.
#pragma once

#include "asm/asm.h"
#include "base/binary.h"

// `A = 5`, `cycles <= 90`, `ram[table] = 1 2 3`
typedef struct {
    Text name, subscript; // the subscript has no start if there is none
    Binary relation;
    Text values;
} Comparison;

typedef struct {
    Text message; // a part of it
    int line;     // where it must be reported; 0: anywhere
    Span span;
} ExpectedError;

typedef struct {
    Text target; // as written; empty if none is named
    Writer input;
    NamedValues settings;
    uint64_t step_limit; // 0: not given

    Writer output;
    Span output_span;         // nowhere if any output will do
    bool output_ends_as_line; // so the program need not print the last line end
    Text stop;                // empty: `halt`
    VEC(Comparison) comparisons;
    VEC(ExpectedError) errors;
} Expectations;

// Whether some comment in `text` expects something.
bool has_expectations(const char *text);

// Reports what it cannot read.
Expectations expectations_read(Arena *arena, Diags *diags, const Source *source);
