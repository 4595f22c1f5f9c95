// ELF objects, archives of them, and executables. docs/linking.md has the
// conventions for cells that are not octets and for several memories.
#pragma once

#include "base/diag.h"
#include "object/locator.h"
#include "object/object.h"
#include "object/unit.h"

typedef struct {
    const char *name;
    int cell_bits;
} ElfMemory;

// The memory of the sections that go with `name`, in a file that does not say.
typedef struct {
    const char *name;
    int memory;
} ElfHome;

// What ELF files need to know of a machine.
typedef struct {
    const char *name;
    uint32_t number, flags, ignored_flags;
    bool is_big_endian;
    uint64_t reset_address;
    VEC(ElfMemory) memories;
    int code_memory;
    VEC(ElfHome) homes;
} ElfMachine;

typedef enum { ELF_NONE, ELF_OBJECT, ELF_ARCHIVE, ELF_EXECUTABLE } ElfKind;

// Goes by the first bytes. A file that is damaged after those counts as an object.
ElfKind elf_kind_of(FileContents file);

// Whose a file says that it is. Either part may be missing.
typedef struct {
    const char *name;
    uint32_t number;
    const char *problem; // why it cannot be read, or NULL; it follows the file's name in a sentence
} ElfOwner;

ElfOwner elf_owner(Arena *arena, FileContents file);

// The readers give false if they reported an error. What they make shares the file's bytes.

// Adds the unit of an object, or those of an archive's members.
bool elf_read_units(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                    FileContents file, Units *units);

bool elf_read_executable(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                         FileContents file, Object *object);

// Adds the lines of its DWARF, as far as that is sound.
void elf_read_lines(Arena *arena, const Executable *executable, LineRanges *ranges);

// Likewise its variables and routines. `program` is what it was loaded into.
void elf_read_debug_data(Arena *arena, const Executable *executable, const Program *program,
                         DebugData *data);

// The writers give NULL or, having written nothing, what ELF cannot hold.

const char *elf_write_unit(Arena *scratch, const ElfMachine *machine, const Unit *unit,
                           Writer *out);

// The object has been linked without errors.
const char *elf_write_executable(Arena *scratch, const ElfMachine *machine, const Object *object,
                                 Writer *out);
