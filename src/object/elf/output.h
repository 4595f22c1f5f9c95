// An ELF file that is being put together. libelf converts its records, which are
// then streamed to a Writer, since libelf itself writes only to descriptors.
#pragma once

#include "object/elf/encoding.h"
#include "object/elf/notes.h"

typedef struct {
    Elf32_Shdr header;
    const void *data;
    Elf_Type type;
} OutputSection;

typedef struct {
    Arena *arena;
    const ElfMachine *machine;
    Elf32_Ehdr header;
    VEC(OutputSection) sections;
    VEC(Elf32_Phdr) segments;
    VEC(Elf32_Sym) symbols; // the local ones must come first
    Writer section_names, symbol_names, notes;
    const char *problem;
} ElfOutput;

void output_start(ElfOutput *file, Arena *arena, const ElfMachine *machine, Elf32_Half type);

// Gives its index. It is put after the others, unless the caller sets its offset.
uint32_t output_add_section(ElfOutput *file, const char *name, OutputSection section);

// The section for `count` cells, which are reserved if `data` is NULL.
OutputSection output_cells(ElfOutput *file, const char *name, int memory, bool is_code,
                           const void *data, uint64_t count);

// Gives its index. The notes get what ELF cannot hold of an absolute `value`.
uint32_t output_add_symbol(ElfOutput *file, const char *name, uint64_t value, Elf32_Sym symbol);

// Adds the tables, the first of which is that of the symbols, and writes all. Gives the problem.
const char *output_finish(ElfOutput *file, Writer *out);
