// Colours for assembly, from the assembler's own lexer, so that they follow any dialect.
#pragma once

#include "isa/machine.h"

typedef enum {
    STYLE_COMMENT,
    STYLE_STRING,
    STYLE_NUMBER,
    STYLE_MNEMONIC,
    STYLE_DIRECTIVE,
    STYLE_REGISTER, // or another name that an operand takes
    STYLE_LABEL,    // where it is defined
    STYLE_COUNT
} Style;

typedef struct {
    Text text; // may span lines
    Style style;
} Highlight;

typedef VEC(Highlight) Highlights;

// In the order of the text.
Highlights highlight_assembly(Arena *arena, Sources *sources, const Machine *machine,
                              const Source *source);
