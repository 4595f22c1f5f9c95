// What unit.c and fixups.c share while they make a unit.
#pragma once

#include "asm/relocatable.h"

typedef struct {
    Assembler *as;
    Arena *arena;
    Unit *unit;
    int *section_numbers; // in the unit, of each open section; -1 if it is left out
    Map relocations;      // its own, by the text of their patches
    uint32_t next_own_number;
    Patch (*data_patches)[IR_MAX_BITS + 1]; // by memory and width; made on first need
} UnitMaker;

// unit.c. These give a symbol's number; the first of the unit stands for the address 0.
uint32_t unit_number_of(UnitMaker *m, Symbol *symbol); // a label or an import
uint32_t unit_label_at(UnitMaker *m, Spot spot, int offset);

// fixups.c
void add_fixups(UnitMaker *m, const PatchedLine *line);
