// The browser's build has no libelf, libdw or zlib. Its two texts are never ELF or JavaVerilog, and
// its debugger reads debug data from memory, so these have nothing to do.
#include "jv/device.h"
#include "object/dwarf.h"
#include "object/elf.h"

static bool refuse(Diags *diags, const char *path) {
    diag_error(diags, (Span){0}, "the playground cannot read a file such as `%s`", path);
    return false;
}

ElfKind elf_kind_of(FileContents file) {
    (void)file;
    return ELF_NONE;
}

bool elf_read_units(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                    FileContents file, Units *units) {
    (void)arena, (void)machine, (void)file, (void)units;
    return refuse(diags, path);
}

bool elf_read_executable(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                         FileContents file, Object *object) {
    (void)arena, (void)machine, (void)file, (void)object;
    return refuse(diags, path);
}

void elf_read_lines(Arena *arena, const Executable *executable, LineRanges *ranges) {
    (void)arena, (void)executable, (void)ranges;
}

void elf_read_debug_data(Arena *arena, const Executable *executable, const Program *program,
                         DebugData *data) {
    (void)arena, (void)executable, (void)program, (void)data;
}

void dwarf_add_to_unit(Arena *arena, const DwarfOptions *options, Unit *unit) {
    (void)arena, (void)options, (void)unit;
}

void dwarf_add_to_object(Arena *arena, const DwarfOptions *options, Object *object) {
    (void)arena, (void)options, (void)object;
}

const JvProgram *jv_translate(Arena *arena, Diags *diags, const char *path,
                              const JvOptions *options) {
    (void)arena, (void)options;
    refuse(diags, path);
    return NULL;
}

FileContents jv_read_device(Arena *arena, Diags *diags, const char *path) {
    (void)arena, (void)diags, (void)path;
    return (FileContents){.problem = "the playground has no JavaVerilog"};
}
