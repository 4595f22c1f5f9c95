// An object: the sections that the assembler made, before they are joined into images.
#pragma once

#include "object/program.h"

// A stretch of a section that lies in one piece. Addresses are places in the
// memory, which for banked or relocated code are not where it runs.
typedef struct {
    uint64_t address;
    uint64_t count;
    size_t first_cell; // in the section's `cells`
    bool is_reserved;  // it has no cells: it only takes up its addresses
    Span span;         // what set the address, if anything did
} Extent;

typedef struct {
    const char *name;
    int memory;
    Cells cells;
    VEC(Extent) extents;
    bool has_base; // the source says where its image starts
    uint64_t base;
} Section;

typedef struct {
    VEC(Section) sections;
    bool has_entry;
    uint64_t entry;
    ProgramSymbols symbols;
    SourceLines lines;
} Object;
