// Reads the line tables of an executable's DWARF.
#include <elfutils/libdw.h>

#include "object/elf.h"

typedef struct {
    Arena *arena;
    int memory;
    Map paths; // our copies, since libdw's go when the file is closed
    LineRanges *ranges;
} LineReader;

static const char *keep_path(LineReader *r, const char *path) {
    const char *copy = map_get(&r->paths, text_of(path));
    if (!copy) {
        copy = text_copy(r->arena, text_of(path));
        map_put(r->arena, &r->paths, text_of(copy), copy);
    }
    return copy;
}

// libdw gives the rows by address, so each lasts until the next.
static void add_row(LineReader *r, Dwarf_Line *row, Dwarf_Line *next) {
    Dwarf_Addr start, end;
    bool ends_sequence;
    int number;
    const char *path = dwarf_linesrc(row, NULL, NULL);
    if (!path || dwarf_lineaddr(row, &start) || dwarf_lineaddr(next, &end) ||
        dwarf_lineendsequence(row, &ends_sequence) || dwarf_lineno(row, &number))
        return;
    if (!ends_sequence && start < end && number > 0)
        PUSH(r->arena, *r->ranges,
             (LineRange){{r->memory, start}, end - start, {0}, keep_path(r, path), number});
}

void elf_read_lines(Arena *arena, const Executable *executable, LineRanges *ranges) {
    LineReader reader = {arena, executable->code_memory, .ranges = ranges};
    Elf *elf = elf_memory(executable->file.bytes, executable->file.size);
    Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_CU *unit = NULL;
    Dwarf_Lines *rows;
    size_t count;
    for (Dwarf_Off offset = 0;
         dwarf && !dwarf_next_lines(dwarf, offset, &offset, &unit, NULL, NULL, &rows, &count);)
        for (size_t i = 1; i < count; i++)
            add_row(&reader, dwarf_onesrcline(rows, i - 1), dwarf_onesrcline(rows, i));
    dwarf_end(dwarf);
    elf_end(elf);
}
