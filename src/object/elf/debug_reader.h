// What the parts of elf_read_debug_data share.
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "object/elf.h"

typedef struct {
    Arena *arena, *scratch;
    DebugData *data;
    const Image *code;
    Dwarf_CFI *frame_tables[2]; // `.debug_frame` and `.eh_frame`; either may be NULL
    Map types, starts;          // by their entries; of the routines
    int type_depth;
    const DebugTerm *frame_base; // of the function that is being read
} DebugReader;

// read_places.c
void read_frame_base(DebugReader *r, Dwarf_Die *function);
void read_residence(DebugReader *r, Dwarf_Die *die, DebugVariable *variable);

// Adds it with its frames, unless one starts there already.
void add_routine(DebugReader *r, DebugRoutine routine);
