// The linker: gives units their addresses, and completes their references to each other.
#pragma once

#include "isa/machine.h"
#include "object/object.h"
#include "object/unit.h"

typedef struct {
    const Unit *unit;
    bool is_optional; // it is linked only if it defines something that is needed
} LinkInput;

typedef struct {
    const char *name;
    uint64_t address;
} SectionAddress;

typedef struct {
    VEC(LinkInput) inputs;
    VEC(SectionAddress) addresses; // of two for one section, the later counts
    bool removes_unused;
    bool keeps_symbols, keeps_lines, keeps_debug_data;
    LayoutCheck layout_check;
} LinkRequest;

// Returns NULL if it reported an error. The object shares names with the units.
const Object *link_units(Arena *arena, Diags *diags, const Machine *machine,
                         const LinkRequest *request);
