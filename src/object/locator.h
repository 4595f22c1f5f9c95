// Finds the function and the source line of a cell quickly, for those who ask about many.
#pragma once

#include "object/program.h"

// A cell. In a banked memory, `address` is where it lies if the locator `knows_banks`.
typedef struct {
    int memory;
    uint64_t address;
} CodePlace;

typedef struct {
    CodePlace start;
    uint64_t count;
    const ProgramSymbol *label;
} FunctionRange;

typedef struct {
    CodePlace start;
    uint64_t count;
    Span span;        // if the source is at hand;
    const char *path; // otherwise, what debug data says
    int number;
} LineRange;

typedef VEC(LineRange) LineRanges;

typedef struct {
    VEC(FunctionRange) functions; // both by their starts
    LineRanges lines;
    bool knows_banks; // only sources tell which bank a label or a line is in
} Locator;

// This reads the DWARF of the program's executables.
Locator locator_new(Arena *arena, const Program *program);

// A function starts at each label that is not local to another. It ends where its
// size says, or else at the next. NULL if the cell is in none.
const FunctionRange *locate_function(const Locator *locator, CodePlace place);

typedef struct {
    const char *path; // NULL: not known
    int number;
    Text text; // empty if the source is not at hand
} CodeSource;

CodeSource locate_line(const Locator *locator, const Sources *sources, CodePlace place);
