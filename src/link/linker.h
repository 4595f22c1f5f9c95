// The state of a link, and its steps in order.
#pragma once

#include "isa/provision.h"
#include "isa/relocation.h"
#include "link/units.h"

typedef struct Module Module;
typedef struct Part Part;

// Padding that an alignment relocation does not need.
typedef struct {
    uint64_t offset, count;
    uint64_t total; // of this cut and those before it
} Cut;

// One section of one unit.
struct Part {
    const UnitSection *section;
    Module *module;
    Part *next; // of the same name
    bool is_live;
    uint64_t address;
    VEC(Cut) cuts;
    size_t output, first_cell; // its section in the object, and its place in that one's cells
    const Fixup *fixups_by_offset;
};

// The parts of one name.
typedef struct {
    const char *name;
    int memory;
    const SectionRule *rule; // that it goes with or follows; NULL for debug data
    bool has_address;
    uint64_t address;
    bool gives_way; // to what lies at its address already
    bool is_kept;   // even if nothing refers to it
    Part *first, *last;
} Group;

// A name that units share.
typedef struct {
    Module *module; // that defines it; NULL if none does
    const UnitSymbol *symbol;
    Part *part;    // that holds the symbol, if any does
    Module *offer; // an optional one that would
    uint64_t value;
    bool is_needed, is_provided, is_reported;
} Global;

struct Module {
    const Unit *unit;
    bool is_loaded;
    Part *parts;      // for each section
    Global **globals; // for each symbol; NULL for a local one
    const Relocation *const *relocations;
};

typedef struct {
    Arena *arena, *result_arena;
    Diags *diags;
    const Machine *machine;
    const LinkRequest *request;

    VEC(Module)
    modules; // the last is the linker's own, for common symbols and the table of addresses
    Unit own_unit;
    Map globals;
    size_t named_symbols; // about as many as the program will have
    VEC(Group *) groups;  // those of the description's sections come first
    Map groups_by_name;
    VEC(SectionBounds) bounds;
    Map table_offsets; // of the entries in the table of addresses

    const Module *entry_module; // NULL if no symbol is the entry
    uint32_t entry_symbol;
    Part *entry_part; // otherwise, the part that the program starts with, if any

    Object *object;
} Linker;

// Chooses the modules, and the definition of each global.
void resolve_symbols(Linker *l);
void find_entry(Linker *l);
void group_parts(Linker *l);
void mark_live_parts(Linker *l);

// Makes the object's sections, without their cells.
void place_parts(Linker *l);
void fill_sections(Linker *l);

// addresses.c. The last gives the address of the symbol's entry.
void open_address_table(Linker *l);
void size_address_table(Linker *l);
uint64_t store_in_address_table(Linker *l, const Module *module, uint32_t symbol);

// NULL if no unit has such a global.
Global *find_global(const Linker *l, const char *name);

// The part that defines a module's symbol, wherever that is; NULL if it is absolute or undefined.
Part *defining_part(const Module *module, uint32_t symbol);

static inline const Relocation *relocation_of(const Part *part, const Fixup *fixup) {
    return part->module->relocations[fixup->type];
}

// Where a cell of a placed part is, now that the cuts are made.
uint64_t address_after_cuts(const Part *part, uint64_t offset);

static inline uint64_t address_in(const Part *part, uint64_t offset) {
    return part->cuts.count ? address_after_cuts(part, offset) : part->address + offset;
}

// Once all is placed. That of an undefined symbol is 0.
static inline uint64_t symbol_address(const Module *module, uint32_t number) {
    const UnitSymbol *symbol = &module->unit->symbols.items[number];
    return module->globals[number] ? module->globals[number]->value
           : symbol->section < 0   ? symbol->value
                                   : address_in(&module->parts[symbol->section], symbol->value);
}

#define EACH_PART(part, module)                                                                    \
    for (Part *part = (module)->parts;                                                             \
         (module)->is_loaded && part < (module)->parts + (module)->unit->sections.count; part++)

// The messages. A place is shown as source if that is at hand, and else by file and offset.
void report_at(Linker *l, const Part *part, uint64_t offset, const char *format, ...)
    PRINTF_LIKE(4, 5);
void report_duplicate(Linker *l, Global *global);
void report_unresolved(Linker *l, Global *global, const char *name);

// `name+4`
const char *describe_target(Linker *l, const Module *module, const Fixup *fixup);
