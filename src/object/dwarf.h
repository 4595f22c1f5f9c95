// Writes DWARF 4: a compile unit for each that the debug data declares, and one with the lines and
// labels of all else. Addresses count cells; those of code are in the memory that holds code.
#pragma once

#include "object/object.h"
#include "object/unit.h"

// DWARF cannot give a pointer a byte order of its own, so a little-endian variable on a big-endian
// machine has its place in this attribute of ours, which other debuggers pass over.
enum { DWARF_SWAPPED_LOCATION = 0x3C00 };

typedef struct {
    const Sources *sources;
    const char *path, *folder; // of the main source, and the one that paths start from
    bool is_assembly, is_big_endian;
    int code_memory;
    uint32_t address_relocation; // for a unit: the one that stores its target in four octets
} DwarfOptions;

enum { DWARF_SECTIONS = 5 };

// These add the debug sections to what they are given.
// The lines must have been kept.
void dwarf_add_to_unit(Arena *arena, const DwarfOptions *options, Unit *unit);
void dwarf_add_to_object(Arena *arena, const DwarfOptions *options, Object *object);
