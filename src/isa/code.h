// Code: what a compiler hands to the assembler. Forms are already chosen, so
// nothing is printed or parsed on the way.
#pragma once

#include "isa/instruction.h"

// `value`, plus the address of a label if `label` is not 0.
typedef struct {
    int64_t value;
    int label;
} CodeOperand;

typedef enum { CODE_INSTRUCTION, CODE_LABEL, CODE_COMMENT } CodeKind;

typedef struct {
    CodeKind kind;
    Span span; // the source that it was compiled from
    union {
        struct {
            const Form *form;
            const CodeOperand *operands; // one for each field, as in an Instruction
        };
        int label;
        const char *comment; // one line
    };
    bool starts_function; // CODE_LABEL
} CodeLine;

typedef struct {
    VEC(CodeLine) lines; // for the machine's first section; the program starts at the first
    // Label n is called label_names.items[n - 1]. The names differ in more than
    // case, and are neither mnemonics nor registers, so the text assembles.
    Strings label_names;
} Code;

// Writes one line as assembly, with no line end.
void code_write_line(Writer *out, const Dialect *dialect, const Code *code, const CodeLine *line);
