// Code: what a compiler hands to the assembler. Forms are already chosen, so
// nothing is printed or parsed on the way.
#pragma once

#include "ir/debug.h"
#include "isa/address_part.h"
#include "isa/instruction.h"

typedef enum { CODE_PRIVATE, CODE_PUBLIC, CODE_WEAK } CodeLinkage;

// One that no line defines is another input's, or the linker's.
typedef struct {
    const char *name; // any text, which private ones may share; NULL within a function
    CodeLinkage linkage;
    uint64_t size; // of what it names
} CodeLabel;

// Without a label, just `value`. With one, a part of `label + value - origin`.
typedef struct {
    int64_t value;
    int label, origin;       // numbers from 1; 0: none
    const AddressPart *part; // NULL: the whole
} CodeOperand;

typedef enum {
    CODE_INSTRUCTION,
    CODE_LABEL,
    CODE_DATA,
    CODE_SECTION,
    CODE_TEXT, // its span is assembly, in the description
    // These have a `number`.
    CODE_ORIGIN, // not in a unit
    CODE_ALIGN,  // to a power of two
    CODE_ZEROS,
    CODE_RESERVE,
} CodeKind;

typedef struct {
    const char *name;
    const Memory *memory;
} CodeSection;

typedef struct {
    CodeKind kind;
    Span span; // the source that it was compiled from
    union {
        const Form *form;
        int label;
        struct {
            int bits, count; // of the operands, each in whole cells
        };
        const CodeSection *section;
        uint64_t number;
    };
    const CodeOperand *operands; // of a form: one for each field, as in an Instruction
} CodeLine;

typedef struct {
    VEC(CodeLine) lines; // these start in the machine's first section
    VEC(CodeLabel) labels;
    int entry;              // the label at which to start, if the description would choose another
    uint64_t pointer_reach; // not 0: its pointers reach only so many cells of data
    uint64_t stack_floor;   // no section may lie across this address
    DebugData debug;
} Code;

static inline CodeLabel *code_label(const Code *code, int label) {
    return &code->labels.items[label - 1];
}
