// Writes a placed object as an executable. Each extent is a section of its own.
#include <stdlib.h>

#include "base/search.h"
#include "object/elf/output.h"

enum { PAGE_BYTES = 4096 };

typedef struct {
    const Section *section;
    const Extent *extent;
    int running_memory;
    uint64_t address; // at which it runs
    uint32_t index;   // among the file's sections
} Piece;

typedef VEC(Piece) Pieces;

static int by_running_address(const void *left, const void *right) {
    const Piece *a = left, *b = right;
    if (a->running_memory != b->running_memory)
        return a->running_memory - b->running_memory;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->extent->address > b->extent->address) - (a->extent->address < b->extent->address);
}

static Pieces list_pieces(ElfOutput *file, const Object *object) {
    Pieces pieces = {0};
    for (size_t i = 0; i < object->sections.count; i += 1 + object->sections.items[i].is_stored) {
        const Section *section = &object->sections.items[i];
        int running_memory = section[section->is_stored].memory;
        if (section->extents.count)
            notes_write_section(&file->notes, section->name, running_memory);
        EACH (extent, section->extents)
            if (extent->count)
                PUSH(file->arena, pieces,
                     (Piece){section, extent, running_memory,
                             extent->address - section->displacement});
    }
    if (pieces.count)
        qsort(pieces.items, pieces.count, sizeof *pieces.items, by_running_address);
    return pieces;
}

static size_t bytes_per_cell(const Piece *piece) {
    return cell_size(piece->section->cells.bits);
}

// Pieces that could share a page are in one segment, since a loader maps whole pages.
static bool continues(const Piece *piece, uint64_t *loaded_end) {
    const Piece *before = piece - 1;
    bool is_alike = piece->section->memory == before->section->memory &&
                    piece->running_memory == before->running_memory &&
                    piece->section->displacement == before->section->displacement;
    uint64_t end =
        piece->extent->is_reserved ? before->address + before->extent->count : *loaded_end;
    if (!is_alike || (piece->address - end) * bytes_per_cell(piece) >= PAGE_BYTES)
        return false;
    if (!piece->extent->is_reserved)
        *loaded_end = piece->address + piece->extent->count;
    return true;
}

// Gives the end of the segment that starts with `first`.
static Piece *end_of_segment(const Pieces *pieces, Piece *first) {
    uint64_t loaded_end = first->address + (first->extent->is_reserved ? 0 : first->extent->count);
    Piece *end = first + 1;
    while (end < pieces->items + pieces->count && continues(end, &loaded_end))
        end++;
    return end;
}

static void add_piece(ElfOutput *file, Piece *piece, Elf32_Phdr *segment) {
    const Section *section = piece->section;
    const Extent *extent = piece->extent;
    const char *cells = section->cells.data;
    OutputSection out = output_cells(
        file, section->name, section->memory, section->is_code,
        extent->is_reserved ? NULL : cells + extent->first_cell * bytes_per_cell(piece),
        extent->count);
    uint64_t offset = (piece->address - segment->p_vaddr) * bytes_per_cell(piece);
    if (offset + out.header.sh_size > UINT32_MAX)
        file->problem = "a segment takes 4 GiB or more";
    segment->p_memsz = (Elf32_Word)(offset + out.header.sh_size);
    segment->p_filesz = extent->is_reserved ? segment->p_filesz : segment->p_memsz;
    segment->p_flags |= piece->running_memory == file->machine->code_memory ? PF_X : 0;
    out.header.sh_addr = (Elf32_Addr)piece->address;
    out.header.sh_offset =
        segment->p_offset + (Elf32_Off)(extent->is_reserved ? segment->p_filesz : offset);
    piece->index = output_add_section(file, section->name, out);
}

// Only a machine with a published number can have loaders that map pages.
static void add_segments(ElfOutput *file, Pieces *pieces) {
    uint64_t offset = sizeof(Elf32_Ehdr), page = file->machine->number ? PAGE_BYTES : 1;
    Piece *last = pieces->items + pieces->count;
    for (Piece *first = pieces->items; first < last; first = end_of_segment(pieces, first))
        offset += sizeof(Elf32_Phdr);
    for (Piece *piece = pieces->items; piece < last;) {
        offset = round_up(offset, MAX(page, 8)) + piece->address % page;
        Elf32_Phdr segment = {PT_LOAD,
                              (Elf32_Off)offset,
                              (Elf32_Addr)piece->address,
                              (Elf32_Addr)piece->extent->address,
                              .p_flags = PF_R | PF_W |
                                         (Elf32_Word)piece->section->memory << SEGMENT_MEMORY_SHIFT,
                              .p_align = (Elf32_Word)page};
        for (const Piece *end = end_of_segment(pieces, piece); piece < end; piece++)
            add_piece(file, piece, &segment);
        offset += segment.p_filesz;
        PUSH(file->arena, file->segments, segment);
    }
    if (offset > UINT32_MAX)
        file->problem = "it would take 4 GiB or more";
}

static bool starts_after(const Piece *piece, const ProgramSymbol *label) {
    return piece->running_memory != label->memory ? piece->running_memory > label->memory
                                                  : piece->address > label->value;
}

// The piece at or before a label, or else the first in its memory. NULL if that is empty.
static const Piece *piece_for(const Pieces *pieces, const ProgramSymbol *label) {
    size_t index = COUNT_WHILE(i, pieces->count, !starts_after(&pieces->items[i], label));
    index -= index && pieces->items[index - 1].running_memory == label->memory;
    return index < pieces->count && pieces->items[index].running_memory == label->memory
               ? &pieces->items[index]
               : NULL;
}

static void add_symbol(ElfOutput *file, const Pieces *pieces, const ProgramSymbol *symbol) {
    const Piece *piece = symbol->memory == NO_MEMORY ? NULL : piece_for(pieces, symbol);
    int type = !symbol->size || !piece   ? STT_NOTYPE
               : piece->section->is_code ? STT_FUNC
                                         : STT_OBJECT;
    output_add_symbol(
        file, symbol->name, symbol->value,
        (Elf32_Sym){.st_size = (Elf32_Word)symbol->size,
                    .st_info = ELF32_ST_INFO(symbol->is_global ? STB_GLOBAL : STB_LOCAL, type),
                    .st_other = visibility_of(symbol->is_inner, symbol->is_global),
                    .st_shndx = piece ? (Elf32_Half)piece->index : SHN_ABS});
}

const char *elf_write_executable(Arena *scratch, const ElfMachine *machine, const Object *object,
                                 Writer *out) {
    ElfOutput file;
    output_start(&file, scratch, machine, ET_EXEC);
    file.header.e_entry = (Elf32_Addr)(object->has_entry ? object->entry : machine->reset_address);
    if (!object->has_entry)
        notes_write_reset(&file.notes);
    Pieces pieces = list_pieces(&file, object);
    if (pieces.count)
        add_segments(&file, &pieces);
    EACH (section, object->sections)
        if (section->memory == NO_MEMORY)
            output_add_section(&file, section->name,
                               output_cells(&file, section->name, NO_MEMORY, false,
                                            section->cells.data, section->cells.count));
    RESERVE(scratch, file.symbols, object->symbols.count);
    arena_will_fill(file.symbols.items, file.symbols.capacity * sizeof(Elf32_Sym));
    for (int wants_globals = 0; wants_globals <= 1; wants_globals++)
        EACH (symbol, object->symbols)
            if (symbol->is_global == wants_globals)
                add_symbol(&file, &pieces, symbol);
    return output_finish(&file, out);
}
