// A unit: code and data that have no addresses yet. It is what the assembler makes
// for `build -c`, what an object file holds, and what the linker takes.
#pragma once

#include "object/program.h"

enum { MAX_UNIT_SYMBOLS = 1 << 24 }; // as in ELF

// A place that needs a symbol's address. Offsets and addends count cells.
typedef struct {
    uint32_t offset;
    uint32_t type : 8; // the number of a relocation: one of the unit's own, or else the machine's
    uint32_t symbol : 24;
    int64_t addend;
} Fixup;

typedef struct {
    const char *name;
    int memory;  // NO_MEMORY: it is not loaded, like debug data, and its cells are octets
    Cells cells; // none if it is reserved
    uint64_t size, alignment;
    bool is_reserved, is_code;
    bool is_kept;            // even if nothing refers to it
    bool has_stored_addends; // they are in the cells, not in the fixups
    VEC(Fixup) fixups;
} UnitSection;

enum { IN_NO_SECTION = -1, IN_ABSOLUTE = -2, IN_COMMON = -3 };

typedef enum { BINDING_LOCAL, BINDING_GLOBAL, BINDING_WEAK } Binding;

typedef struct {
    const char *name; // empty for one that stands for its section
    uint64_t value;   // its offset in the section; of a common symbol, its alignment
    uint32_t size;
    int section : 29; // or one of the above
    unsigned binding : 2;
    unsigned is_inner : 1; // a label within a function
    Span span;             // of its definition or first use, if the unit was made from source
} UnitSymbol;

// A relocation that the machine's description does not name. `text` defines it.
typedef struct {
    uint32_t type;
    const char *text;
} OwnRelocation;

typedef struct {
    int section;
    uint32_t offset, count;
    Span span;
} UnitLine;

typedef struct {
    const char *path;
    VEC(UnitSection) sections;
    VEC(UnitSymbol) symbols; // the first stands for the address 0
    VEC(OwnRelocation) relocations;
    VEC(UnitLine) lines; // only if the assembler was asked to keep them
    bool has_entry;      // from `.entry`
    uint32_t entry_symbol;
    bool knows_first_instruction; // another assembler's object does not
    uint32_t first_instruction;   // the symbol there; 0: none, or the machine never starts there
    DebugData debug;
} Unit;

typedef VEC(Unit *) Units;

// Or that of the section that it stands for. It is empty for an absolute one that has none.
static inline const char *unit_symbol_name(const Unit *unit, uint32_t number) {
    const UnitSymbol *symbol = &unit->symbols.items[number];
    return *symbol->name || symbol->section < 0 ? symbol->name
                                                : unit->sections.items[symbol->section].name;
}

// Whether a section is `family` or one of its own: `.text.init` goes with `.text`.
static inline bool section_goes_with(const char *name, const char *family) {
    size_t length = strlen(family);
    return strncmp(name, family, length) == 0 && (!name[length] || name[length] == '.');
}

// C compilers put a constructor of priority 101 in `.init_array.00101`. NULL for other sections.
const char *section_table(const char *name);

// Of a section of such a table. One without a priority comes last.
uint64_t section_priority(const char *name);

// False for the names that tools make up for their own use.
static inline bool is_meant_for_people(const char *name) {
    return name[0] && name[0] != '$' && !(name[0] == '.' && name[1] == 'L');
}
