// The state of writing DWARF, and the pieces that its sections are made of.
#pragma once

#include <dwarf.h>

#include "base/writer.h"
#include "object/dwarf.h"

enum { DWARF_VERSION = 4, ADDRESS_BYTES = 4 };

typedef enum { ABBREV, INFO, LINE, RANGES, FRAME } DwarfPart;

// An instruction or a line of assembly.
typedef struct {
    UnitLine line;
    bool starts_routine, starts_body;
} DwarfRow;

// A compile unit.
typedef struct {
    const DebugUnit *declared; // NULL for the one that has all else
    VEC(DwarfRow) rows;
    VEC(const DebugRoutine *) routines;
    VEC(UnitSymbol) labels;
    Strings files;
    Map file_numbers;
} DwarfUnit;

typedef struct {
    Arena *arena;
    const DwarfOptions *options;
    Unit *unit;
    bool is_placed; // every address is absolute, so there are no fixups
    int first_part; // among the unit's sections
    uint32_t *section_symbols;
    Writer parts[DWARF_SECTIONS];
    Map abbreviations;
    size_t abbreviation_count;
} DwarfOutput;

static inline size_t part_size(const DwarfOutput *d, DwarfPart part) {
    return d->parts[part].buffer.count;
}

static inline DebugAddress address_plus(DebugAddress address, uint64_t cells) {
    return (DebugAddress){address.base, address.offset + cells};
}

void dwarf_store(DwarfOutput *d, DwarfPart part, size_t at, uint64_t value, int size);
void dwarf_number(DwarfOutput *d, DwarfPart part, uint64_t value, int size);
void dwarf_string(DwarfOutput *d, DwarfPart part, const char *string);
void dwarf_address(DwarfOutput *d, DwarfPart part, DebugAddress address);

// Signed LEB128. A number that is not negative also reads the same as an unsigned one.
void write_leb(Writer *out, int64_t value);

static inline void dwarf_leb(DwarfOutput *d, DwarfPart part, int64_t value) {
    write_leb(&d->parts[part], value);
}

// Where the next octet of a part will lie.
static inline DebugAddress dwarf_here(const DwarfOutput *d, DwarfPart part) {
    return (DebugAddress){d->first_part + (int)part, part_size(d, part)};
}

// The first leaves room for a length, and the second makes that count all that follows it.
size_t dwarf_open_length(DwarfOutput *d, DwarfPart part);
void dwarf_close_length(DwarfOutput *d, DwarfPart part, size_t start);

// lines.c
int dwarf_file_number(DwarfOutput *d, DwarfUnit *unit, const char *path);
void dwarf_put_lines(DwarfOutput *d, DwarfUnit *unit);

// entries.c. The unit's line table must be the next.
void dwarf_put_entries(DwarfOutput *d, DwarfUnit *unit);

// frames.c
void dwarf_put_frames(DwarfOutput *d, const DebugData *data);
