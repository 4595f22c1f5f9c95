// An ELF file that is being read. All that is taken from it is checked first.
#pragma once

#include "object/elf/encoding.h"
#include "object/elf/notes.h"

typedef struct {
    Elf32_Shdr header;
    const char *name;
} InputSection;

typedef struct {
    Arena *arena;
    const ElfMachine *machine; // NULL if the file is only being identified
    FileContents file;
    Elf *elf;
    Elf32_Ehdr header;
    VEC(InputSection) sections;
    Notes notes;
    const char *problem; // the first; it continues a sentence that starts with the file's name
} ElfInput;

typedef struct {
    const Elf32_Sym *items;
    size_t count;
    const Elf32_Word *far_sections; // for SHN_XINDEX; may be NULL
    Text names;
} InputSymbols;

// The functions that give a bool give false once they have set `problem`.

// Reads the headers and notes, and checks that they are those of the machine.
bool input_open(ElfInput *in);

// Reports the problem, if there is one.
bool input_close(ElfInput *in, Diags *diags, const char *path);

bool input_damaged(ElfInput *in, const char *format, ...) PRINTF_LIKE(2, 3);

// A section's records, in the host's order. They last until the file is closed.
bool input_records(ElfInput *in, size_t section, Elf_Type type, const void **items, size_t *count);

// The cells in `size` bytes of the file.
bool input_cells(ElfInput *in, uint64_t offset, uint64_t size, int bits, Cells *cells);

int input_memory_of(const ElfInput *in, const InputSection *section);

// There are none if the file has no symbol table. Their names are checked.
bool input_symbols(ElfInput *in, InputSymbols *symbols);

// The value of an absolute symbol.
uint64_t input_constant(const ElfInput *in, const char *name, const Elf32_Sym *symbol);
