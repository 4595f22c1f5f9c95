// What a description says about files: the by-products of a build, and the
// wording of a run's log.
#pragma once

#include "isa/machine.h"

typedef struct {
    const char *ending; // follows the source's name, as ".hex" or "_disassembled.sal"
    const char *kind;   // an image format or a report; the caller knows which exist
    const Memory *memory;
    uint64_t depth; // 0: not padded
    bool has_fill;
    uint64_t fill;
    Span span;
} Product;

typedef enum {
    LOG_END_OF_TEXT,  // no value; more parts may follow
    LOG_REGISTER,     // in upper-case hex at its full width
    LOG_NAME,         // of the program's file, without folder and ending
    LOG_SIZE,         // of the code, in cells
    LOG_INSTRUCTIONS, // counted so far
    LOG_LINE,         // of the program's output
    LOG_OPCODE,       // the instruction's first cell, in hex
    LOG_MNEMONIC,
} LogValue;

// Literal text, and then a value or nothing. The last part of a template ends with a newline.
typedef struct {
    const char *text;
    LogValue value;
    const Register *reg;
} LogPart;

typedef VEC(LogPart) LogTemplate;

// The log has the output, and then the steps.
typedef enum {
    LOG_OUTPUT_HEADING,
    LOG_OUTPUT, // for each line
    LOG_NO_OUTPUT,
    LOG_START,
    LOG_STEP, // with the state before each instruction
    LOG_HALTED,
    LOG_STOPPED,
    LOG_END,
    LOG_TEMPLATE_COUNT
} LogSection;

struct Products {
    Strings source_endings; // that select this machine; never inherited
    VEC(Product) files;
    LogTemplate log[LOG_TEMPLATE_COUNT]; // each has a default
};
