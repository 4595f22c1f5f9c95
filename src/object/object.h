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

// What one section of one unit gave to a linked section.
typedef struct {
    const char *name, *path;
    uint64_t address, count; // as it runs
} Contribution;

typedef struct {
    const char *name;
    int memory; // NO_MEMORY: debug data, which has cells but no extents
    Cells cells;
    VEC(Extent) extents;
    bool has_base; // the source says where its image starts
    uint64_t base;
    bool is_code;
    uint64_t displacement; // from where it runs to where it lies
    bool is_stored;        // the next section reserves the addresses at which it runs
    VEC(Contribution) contributions;
} Section;

typedef struct {
    VEC(Section) sections;
    bool has_entry;
    uint64_t entry;
    ProgramSymbols symbols;
    SourceLines lines;
    Executables executables;
    Presets presets;
    DebugData debug;
} Object;

// Judges placed sections before addresses are filled in, when each that is too high would be an
// error of its own. A zeroed one accepts all.
typedef struct {
    bool (*accepts)(const void *context, const Object *object); // false if it reported an error
    const void *context;
} LayoutCheck;

static inline bool layout_is_accepted(LayoutCheck check, const Object *object) {
    return !check.accepts || check.accepts(check.context, object);
}
