// The assembler: text and compiled code in, placed sections out.
#pragma once

#include "base/outline.h"
#include "isa/code.h"
#include "object/object.h"
#include "object/unit.h"

// Assembly source, or else code.
typedef struct {
    const Source *source;
    const Code *code;
} AsmInput;

// `-D NAME=VALUE`, or where a section is to start.
typedef struct {
    const char *name;
    Wide value;
} NamedValue;

typedef VEC(NamedValue) NamedValues;

// What an editor is told of the statement at its cursor.
typedef struct {
    Outline names;    // symbols, macros and directives
    const Form *form; // NULL unless it is an instruction
    uint64_t address;
    VEC(uint64_t) cells; // of that; none if the program has errors
} AsmOutline;

typedef struct {
    NamedValues definitions, section_addresses;
    Strings include_folders;
    bool has_origin; // of the first section
    uint64_t origin;
    bool keeps_symbols, keeps_lines; // fill those parts of the object
    bool checks_pseudos;             // report faults in those that are not used, too
    Writer *listing;                 // may be NULL
    int listing_base;                // 2, 8 or 16; 0 means 16
    LayoutCheck layout_check;
    AsmOutline *outline; // to be filled by `assemble`, even if that fails; may be NULL
} AsmOptions;

// Assembles the inputs, one after another, as one program. Returns NULL if it
// reported an error. The object lives in `arena`.
const Object *assemble(Arena *arena, Diags *diags, const Machine *machine, const AsmInput *inputs,
                       size_t input_count, const AsmOptions *options);

// The same for one input that is to be linked later. A symbol that it does not define
// is left to the linker, and so is every address.
Unit *assemble_unit(Arena *arena, Diags *diags, const Machine *machine, AsmInput input,
                    const AsmOptions *options);

// What inputs define for each other, and what they would take from each other.
typedef struct {
    Strings defined, weak, wanted;
    Strings sections;
} SharedNames;

// Adds those of a source. Its errors are left for when it is assembled.
void list_shared_names(Arena *arena, Sources *sources, const Machine *machine, const Source *source,
                       const AsmOptions *options, SharedNames *names);

// Writes code as source that assembles to the same cells. A label whose name the dialect cannot
// take gets another.
void write_code(Arena *scratch, Diags *diags, const Machine *machine, const Dialect *dialect,
                const Code *code, Writer *out);
