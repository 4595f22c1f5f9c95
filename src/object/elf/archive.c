// Tells the kinds of file apart, and takes archives apart.
#include <ar.h>
#include <stdlib.h>

#include "object/elf/input.h"
#include "object/elf/read_unit.h"

#define THIN_ARCHIVE_MAGIC "!<thin>\n"

typedef struct {
    const char *name;
    FileContents file;
} Member;

typedef VEC(Member) Members;

static bool starts_with(FileContents file, const char *magic) {
    return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

ElfKind elf_kind_of(FileContents file) {
    if (starts_with(file, ARMAG) || starts_with(file, THIN_ARCHIVE_MAGIC))
        return ELF_ARCHIVE;
    if (!starts_with(file, ELFMAG))
        return ELF_NONE;
    bool is_executable = file.size >= sizeof(Elf32_Ehdr) &&
                         file.bytes[EI_NIDENT + (file.bytes[EI_DATA] == ELFDATA2MSB)] == ET_EXEC;
    return is_executable ? ELF_EXECUTABLE : ELF_OBJECT;
}

// Gives NULL, or what is wrong with the archive. Its own tables are left out.
static const char *list_members(Arena *arena, FileContents file, Members *members) {
    if (starts_with(file, THIN_ARCHIVE_MAGIC))
        return "is a thin archive; give its members, or make it without `T`";
    elf_version(EV_CURRENT);
    Elf *archive = elf_memory(file.bytes, file.size);
    size_t end = SARMAG;
    for (Elf_Cmd command = ELF_C_READ_MMAP; archive && command != ELF_C_NULL;) {
        Elf *member = elf_begin(-1, ELF_C_READ_MMAP, archive);
        const Elf_Arhdr *header = elf_getarhdr(member);
        size_t start = (size_t)elf_getbase(member);
        // libelf shortens a member that is cut short, so its size is read again here.
        const char *digits = file.bytes + end + offsetof(struct ar_hdr, ar_size);
        size_t size = header ? strtoul(digits, NULL, 10) : 0;
        bool is_whole = header && start <= file.size && size <= file.size - start;
        if (is_whole && header->ar_name[0] != '/')
            PUSH(arena, *members,
                 (Member){text_copy(arena, text_of(header->ar_name)), {file.bytes + start, size}});
        end = is_whole ? round_up(start + size, 2) : end;
        command = is_whole ? elf_next(member) : ELF_C_NULL;
        elf_end(member);
    }
    elf_end(archive);
    return end < file.size ? "is cut short or damaged: its last member is not whole" : NULL;
}

// ELF's records need a better alignment than an archive gives.
static FileContents aligned(Arena *arena, FileContents file) {
    if ((uintptr_t)file.bytes % 4)
        file.bytes = arena_copy(arena, file.bytes, file.size);
    return file;
}

ElfOwner elf_owner(Arena *arena, FileContents file) {
    Members members = {0};
    const char *problem =
        elf_kind_of(file) == ELF_ARCHIVE ? list_members(arena, file, &members) : NULL;
    if (members.count)
        file = aligned(arena, members.items[0].file);
    ElfInput in = {arena, NULL, file};
    if (starts_with(file, ELFMAG))
        input_open(&in);
    input_close(&in, NULL, NULL);
    return (ElfOwner){in.notes.machine, in.header.e_machine, problem ? problem : in.problem};
}

bool elf_read_units(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                    FileContents file, Units *units) {
    Members members = {0};
    const char *problem = NULL;
    if (elf_kind_of(file) == ELF_ARCHIVE)
        problem = list_members(arena, file, &members);
    else
        PUSH(arena, members, (Member){NULL, file});
    if (problem) {
        diag_error(diags, (Span){0}, "`%s` %s", path, problem);
        return false;
    }
    EACH (member, members) {
        const char *name = member->name ? arena_printf(arena, "%s(%s)", path, member->name) : path;
        if (!starts_with(member->file, ELFMAG))
            continue;
        Unit *unit = elf_read_unit(arena, diags, machine, name, aligned(arena, member->file));
        if (!unit)
            return false;
        PUSH(arena, *units, unit);
    }
    return true;
}
