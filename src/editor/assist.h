// Answers about the cursor of an analysis, in terms of no protocol.
#pragma once

#include "editor/analysis.h"

// Where what stands at the cursor is defined; nowhere if that is not known.
Span assist_definition(const Analysis *analysis);

// Markdown, or NULL.
const char *assist_hover(const Analysis *analysis);

typedef struct {
    Text typed; // the start of the word, up to the cursor, which a choice replaces
    VEC(KnownName) choices;
} Completion;

Completion assist_completion(const Analysis *analysis, const Source *viewed);

// What the outline knows of the word at the cursor; or else, in assembly, the register, alias or
// operand that it names.
KnownName assist_meaning(const Analysis *analysis);

// `add dst, src`
const char *assist_syntax(const Analysis *analysis, const Form *form);
