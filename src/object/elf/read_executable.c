// Reads an executable: what its segments load, its symbols and its entry.
#include <stdlib.h>

#include "base/search.h"
#include "object/elf/input.h"

// A section by where a segment would have it: stored ones by their offset in the file, and
// reserved ones, which have none, by their memory and address.
typedef struct {
    uint64_t place;
    const InputSection *section;
    int memory;
} Loadable;

typedef VEC(Loadable) Loadables;

static uint64_t reserved_place(uint32_t memory, uint32_t address) {
    return (uint64_t)(memory + 1) << 32 | address;
}

static int by_place(const void *left, const void *right) {
    const Loadable *a = left, *b = right;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return (a->section > b->section) - (a->section < b->section);
}

static Loadables list_loadables(const ElfInput *in) {
    Loadables list = {0};
    EACH (section, in->sections) {
        const Elf32_Shdr *header = &section->header;
        int memory = input_memory_of(in, section);
        bool is_reserved = header->sh_type == SHT_NOBITS;
        if (memory != NO_MEMORY && header->sh_size && !(is_reserved && header->sh_flags & SHF_TLS))
            PUSH(in->arena, list,
                 (Loadable){is_reserved ? reserved_place((uint32_t)memory, header->sh_addr)
                                        : header->sh_offset,
                            section, memory});
    }
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, by_place);
    return list;
}

// Adds the part of a segment that starts `offset` bytes into it.
static bool load_part(ElfInput *in, const Elf32_Phdr *segment, const char *name, uint64_t offset,
                      uint64_t size, bool is_reserved, Object *object) {
    uint32_t memory = in->notes.machine ? segment->p_flags >> SEGMENT_MEMORY_SHIFT
                                        : (uint32_t)in->machine->code_memory;
    if (memory >= in->machine->memories.count)
        return input_damaged(in, "a segment is for a memory that `%s` lacks", in->machine->name);
    int bits = cell_bits_in(in->machine, (int)memory);
    Section section = {name, (int)memory, {bits}};
    if (!is_reserved && !input_cells(in, segment->p_offset + offset, size, bits, &section.cells))
        return false;
    PUSH(in->arena, section.extents,
         (Extent){segment->p_paddr + offset / cell_size(bits), size / cell_size(bits), 0,
                  is_reserved});
    PUSH(in->arena, object->sections, section);
    return true;
}

// Sections tell the program from the headers and padding that a segment may also hold.
static bool load_sections(ElfInput *in, const Loadables *list, const Elf32_Phdr *segment,
                          bool are_reserved, Object *object) {
    uint64_t start =
        are_reserved ? reserved_place(segment->p_flags >> SEGMENT_MEMORY_SHIFT, segment->p_vaddr)
                     : segment->p_offset;
    uint64_t size = are_reserved ? segment->p_memsz : segment->p_filesz;
    for (size_t i = COUNT_WHILE(n, list->count, list->items[n].place < start); i < list->count;
         i++) {
        const Loadable *next = &list->items[i];
        const Elf32_Shdr *header = &next->section->header;
        size_t unit = are_reserved ? cell_size(cell_bits_in(in->machine, next->memory)) : 1;
        uint64_t offset = (next->place - start) * unit;
        if (offset >= size)
            break;
        if (offset + header->sh_size > size || are_reserved != (header->sh_type == SHT_NOBITS))
            continue;
        if (!load_part(in, segment, next->section->name, offset, header->sh_size, are_reserved,
                       object))
            return false;
        LAST(object->sections).is_code = header->sh_flags & SHF_EXECINSTR;
    }
    return true;
}

static bool load_segment(ElfInput *in, const Loadables *list, const Elf32_Phdr *segment,
                         Object *object) {
    if (!in->sections.count)
        return load_part(in, segment, "segment", 0, segment->p_filesz, false, object);
    return load_sections(in, list, segment, false, object) &&
           (segment->p_vaddr != segment->p_paddr || load_sections(in, list, segment, true, object));
}

static bool load_segments(ElfInput *in, Object *object) {
    const Elf32_Phdr *segments = elf32_getphdr(in->elf);
    size_t count = 0;
    if (in->header.e_phnum &&
        (!segments || elf_getphdrnum(in->elf, &count) || count < in->header.e_phnum))
        return input_damaged(in, "its table of segments is not whole");
    Loadables list = list_loadables(in);
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == PT_INTERP) {
            in->problem = "needs shared libraries; link it with `-static`";
            return false;
        }
        if (segments[i].p_type == PT_LOAD && !load_segment(in, &list, &segments[i], object))
            return false;
    }
    return true;
}

static void load_symbols(ElfInput *in, Object *object) {
    InputSymbols symbols;
    if (!input_symbols(in, &symbols))
        return;
    int *memories = NEW_ARRAY(in->arena, int, in->sections.count);
    for (size_t i = 0; i < in->sections.count; i++)
        memories[i] = input_memory_of(in, &in->sections.items[i]);
    for (size_t i = 1; i < symbols.count; i++) {
        const Elf32_Sym *source = &symbols.items[i];
        ProgramSymbol symbol = {
            symbols.names.start + source->st_name,       source->st_value, NO_MEMORY,
            ELF32_ST_BIND(source->st_info) != STB_LOCAL, source->st_size,  is_inner_label(source)};
        if (source->st_shndx == SHN_ABS)
            symbol.value = input_constant(in, symbol.name, source);
        else if (source->st_shndx < in->sections.count)
            symbol.memory = memories[source->st_shndx];
        if (ELF32_ST_TYPE(source->st_info) <= STT_FUNC && is_meant_for_people(symbol.name) &&
            (source->st_shndx == SHN_ABS || symbol.memory != NO_MEMORY))
            PUSH(in->arena, object->symbols, symbol);
    }
}

bool elf_read_executable(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                         FileContents file, Object *object) {
    ElfInput in = {arena, machine, file};
    if (input_open(&in) && load_segments(&in, object))
        load_symbols(&in, object);
    PUSH(arena, object->executables, (Executable){file, machine->code_memory});
    object->has_entry = !in.notes.starts_at_reset;
    object->entry = in.header.e_entry;
    return input_close(&in, diags, path);
}
