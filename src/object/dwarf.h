// DWARF 4 for one compile unit: its line table, its address ranges and its labels.
// Addresses count cells, and are those of the memory that holds code.
#pragma once

#include "object/object.h"
#include "object/unit.h"

typedef struct {
    const Sources *sources;
    const char *path, *folder; // of the main source, and the one that paths start from
    bool is_assembly, is_big_endian;
    int code_memory;
    uint32_t address_relocation; // for a unit: the one that stores its target in four octets
} DwarfOptions;

enum { DWARF_SECTIONS = 4 };

// These add the debug sections to what they are given.
// The lines must have been kept.
void dwarf_add_to_unit(Arena *arena, const DwarfOptions *options, Unit *unit);
void dwarf_add_to_object(Arena *arena, const DwarfOptions *options, Object *object);
