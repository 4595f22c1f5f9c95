// What a front end can tell an editor about a place in a text, even a half-typed one.
#pragma once

#include "base/source.h"

typedef enum {
    NAME_KEYWORD,
    NAME_FUNCTION,
    NAME_VARIABLE,
    NAME_CONSTANT,
    NAME_LABEL,
    NAME_MACRO,
    NAME_TYPE,
    NAME_REGISTER,
    NAME_INSTRUCTION,
} NameKind;

typedef struct {
    NameKind kind;
    Text name;
    Span span;         // where it is defined; nowhere if it is built in
    const char *value; // these two may be NULL
    const char *doc;
} KnownName;

typedef struct {
    Arena *arena;
    const Sources *sources;
    // It points into the bytes that the sources' reader gives for the file, however often that is
    // included.
    const char *cursor;

    Span word;            // at the cursor; nowhere if there is none
    KnownName meant;      // by that word; without a name if that is not known
    VEC(KnownName) names; // that may stand there; of two alike, the first hides the other
} Outline;

// Its two ends count.
static inline bool outline_is_at(const Outline *outline, Span span) {
    Text text = sources_text(outline->sources, span);
    return span.offset && (uintptr_t)outline->cursor - (uintptr_t)text.start <= text.length;
}

static inline void outline_add(Outline *outline, KnownName name) {
    PUSH(outline->arena, outline->names, name);
}
