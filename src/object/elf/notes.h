// The section `.corewright`: lines of text that say what ELF itself cannot. It is a
// stored format, described in docs/linking.md.
#pragma once

#include "object/elf.h"

#define NOTES_SECTION ".corewright"

// Local symbols that stand for a unit's places which have no name of their own.
#define ENTRY_SYMBOL "$entry"
#define FIRST_INSTRUCTION_SYMBOL "$first"

typedef struct {
    const char *machine; // NULL if the file has no notes
    VEC(ElfMemory) memories;
    Map section_memories; // to int
    Map constants;        // to uint64_t
    VEC(OwnRelocation) relocations;
    const char *entry;
    bool starts_at_reset;
} Notes;

// Gives NULL, or what is wrong with the text.
const char *notes_read(Arena *arena, Text text, Notes *notes);

// NO_MEMORY if the notes do not name the section.
int notes_memory_of(const Notes *notes, const char *section);

void notes_write_start(Writer *out, const ElfMachine *machine);
void notes_write_section(Writer *out, const char *name, int memory);
void notes_write_constant(Writer *out, const char *name, uint64_t value);
void notes_write_relocation(Writer *out, const OwnRelocation *relocation);
void notes_write_entry(Writer *out, const char *symbol);
void notes_write_reset(Writer *out);
