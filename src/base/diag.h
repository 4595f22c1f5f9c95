// Diagnostics: what library code has to say about its input. They are collected
// as values; only the caller decides whether and where to show them.
#pragma once

#include "base/source.h"
#include "base/writer.h"

enum { MAX_DIAGNOSTICS = 50 }; // of each severity; further ones are only counted

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING } Severity;

typedef struct {
    Span span; // may be nowhere
    const char *text;
} Remark;

typedef struct {
    Severity severity;
    Remark message;
    VEC(Remark) notes;
    const char *code; // such as "E7", in a language whose diagnostics have one
} Diagnostic;

typedef struct {
    Sources *sources; // its arena also holds the diagnostics
    VEC(Diagnostic) kept;
    size_t errors, warnings; // all that were reported, repeats included
    size_t kept_of[2], dropped;
    bool is_last_kept;
} Diags;

// A message that repeats an earlier one at the same place is dropped.
void diag_error(Diags *diags, Span at, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_warning(Diags *diags, Span at, const char *format, ...) PRINTF_LIKE(3, 4);
void diag_report(Diags *diags, Severity severity, Span at, const char *format, va_list values)
    PRINTF_LIKE(4, 0);

// Adds to the latest error or warning.
void diag_note(Diags *diags, Span at, const char *format, ...) PRINTF_LIKE(3, 4);

// True once further errors are only counted, so that costly hints can be skipped.
static inline bool diags_are_full(const Diags *diags) {
    return diags->kept_of[SEVERITY_ERROR] >= MAX_DIAGNOSTICS;
}

// Reads a text file through the set's reader. On failure reports at `wanted_at`
// and returns NULL. `identity` may be NULL.
const Source *diags_load_source(Diags *diags, const char *path, Span wanted_at,
                                const char **identity);

// Writes the kept diagnostics in source order, each with its line and a mark
// under its span, and forgets them. The counts stay.
void diags_write(Diags *diags, Writer *out, bool in_colour);
