#include "object/elf/input.h"

#include <inttypes.h>

static bool refuse(ElfInput *in, const char *problem) {
    in->problem = in->problem ? in->problem : problem;
    return false;
}

bool input_damaged(ElfInput *in, const char *format, ...) {
    va_list values;
    va_start(values, format);
    const char *cause = arena_vprintf(in->arena, format, values);
    va_end(values);
    return refuse(in, text_join(in->arena, "is damaged: ", cause));
}

static bool holds(ElfInput *in, uint64_t offset, uint64_t size) {
    return offset + size <= in->file.size ||
           refuse(in,
                  arena_printf(in->arena,
                               "is cut short or damaged: it has %zu bytes, but describes %" PRIu64,
                               in->file.size, offset + size));
}

static bool translate(const ElfInput *in, uint64_t offset, size_t size, Elf_Type type, void *to) {
    Elf_Data source = {in->file.bytes + offset, type, EV_CURRENT, size}, target = source;
    target.d_buf = to;
    return elf32_xlatetom(&target, &source, (unsigned char)in->file.bytes[EI_DATA]) != NULL;
}

static bool read_header(ElfInput *in) {
    if (!holds(in, 0, sizeof in->header))
        return false;
    elf_version(EV_CURRENT);
    bool has_header = translate(in, 0, sizeof in->header, ELF_T_EHDR, &in->header);
    if (in->file.bytes[EI_CLASS] == ELFCLASS64)
        return refuse(in, "is a 64-bit ELF file; only 32-bit ones are read");
    in->elf = elf_memory(in->file.bytes, in->file.size);
    const Elf32_Ehdr *header = &in->header;
    if (elf_kind(in->elf) != ELF_K_ELF || !has_header || header->e_shoff % 4 ||
        header->e_phoff % 4 || (header->e_shoff && header->e_shentsize != sizeof(Elf32_Shdr)))
        return input_damaged(in, "its header makes no sense");
    return holds(in, header->e_shoff, header->e_shnum * sizeof(Elf32_Shdr));
}

static bool read_strings(ElfInput *in, size_t section, Text *strings) {
    if (section < in->sections.count && in->sections.items[section].header.sh_type == SHT_STRTAB) {
        const Elf32_Shdr *header = &in->sections.items[section].header;
        *strings = (Text){in->file.bytes + header->sh_offset, header->sh_size};
        if (strings->length && !strings->start[strings->length - 1])
            return true;
    }
    return input_damaged(in, "section %zu is no table of names", section);
}

static bool read_sections(ElfInput *in) {
    size_t count = 0, names_section = 0;
    if (!in->header.e_shoff)
        return true;
    if (elf_getshdrnum(in->elf, &count) || elf_getshdrstrndx(in->elf, &names_section))
        return input_damaged(in, "%s", elf_errmsg(-1));
    RESERVE(in->arena, in->sections, count);
    for (size_t i = 0; i < count; i++) {
        const Elf32_Shdr *header = elf32_getshdr(elf_getscn(in->elf, i));
        if (!header)
            return input_damaged(in, "%s", elf_errmsg(-1));
        if (i && header->sh_type != SHT_NOBITS && !holds(in, header->sh_offset, header->sh_size))
            return false;
        PUSH(in->arena, in->sections, (InputSection){i ? *header : (Elf32_Shdr){0}});
    }
    Text names = {0};
    if (!read_strings(in, names_section, &names))
        return false;
    EACH (section, in->sections) {
        if (section->header.sh_name >= names.length)
            return input_damaged(in, "a section's name lies outside the table of names");
        section->name = names.start + section->header.sh_name;
    }
    return true;
}

static bool read_notes(ElfInput *in) {
    EACH (section, in->sections)
        if (section->header.sh_type == SHT_PROGBITS && strcmp(section->name, NOTES_SECTION) == 0) {
            Text text = {in->file.bytes + section->header.sh_offset, section->header.sh_size};
            in->problem = notes_read(in->arena, text, &in->notes);
            break;
        }
    return !in->problem;
}

static const char *why_foreign(const ElfInput *in) {
    const ElfMachine *machine = in->machine;
    const Elf32_Ehdr *header = &in->header;
    Arena *arena = in->arena;
    // A published number and its flags say more than a name: variants share them.
    bool is_published = machine->number && header->e_machine == machine->number;
    if (!is_published && in->notes.machine && strcmp(in->notes.machine, machine->name) != 0)
        return arena_printf(arena, "is for the machine `%s`, not `%s`", in->notes.machine,
                            machine->name);
    if (header->e_machine != machine->number)
        return arena_printf(arena, "is for ELF machine %d, but `%s` has the number %" PRIu32,
                            header->e_machine, machine->name, machine->number);
    if ((header->e_flags ^ machine->flags) & ~machine->ignored_flags)
        return arena_printf(
            arena, "is for a variant with the ELF flags 0x%" PRIX32 ", but `%s` has 0x%" PRIX32,
            header->e_flags, machine->name, machine->flags);
    if (header->e_ident[EI_DATA] != byte_order_of(machine))
        return arena_printf(arena, "has another byte order than `%s`", machine->name);
    for (size_t i = 0; i < in->notes.memories.count; i++) {
        const ElfMemory *memory = &in->notes.memories.items[i];
        if (i >= machine->memories.count ||
            memory->cell_bits != machine->memories.items[i].cell_bits)
            return arena_printf(arena,
                                "was made when memory %zu of `%s` was `%s`, with %d-bit cells", i,
                                machine->name, memory->name, memory->cell_bits);
    }
    return NULL;
}

bool input_open(ElfInput *in) {
    if (read_header(in) && read_sections(in) && read_notes(in) && in->machine)
        in->problem = why_foreign(in);
    return !in->problem;
}

bool input_close(ElfInput *in, Diags *diags, const char *path) {
    elf_end(in->elf);
    if (in->problem && diags)
        diag_error(diags, (Span){0}, "`%s` %s", path, in->problem);
    return !in->problem;
}

bool input_records(ElfInput *in, size_t section, Elf_Type type, const void **items, size_t *count) {
    const InputSection *table = &in->sections.items[section];
    size_t size = elf32_fsize(type, 1, EV_CURRENT);
    const Elf_Data *data =
        table->header.sh_offset % 4 ? NULL : elf_getdata(elf_getscn(in->elf, section), NULL);
    if (!data || data->d_type != type || data->d_size % size)
        return input_damaged(in, "`%s` is no table of its kind", table->name);
    *items = data->d_buf;
    *count = data->d_size / size;
    return true;
}

bool input_cells(ElfInput *in, uint64_t offset, uint64_t size, int bits, Cells *cells) {
    if (!holds(in, offset, size))
        return false;
    size_t count = size / cell_size(bits);
    *cells = (Cells){bits, count, count, in->file.bytes + offset};
    if (bits > 8 && size) {
        cells->data = arena_alloc(in->arena, size);
        if (!translate(in, offset, size, cell_type(bits), cells->data))
            return input_damaged(in, "%" PRIu64 " bytes are no whole number of cells", size);
    }
    for (size_t i = 0; (size_t)bits < 8 * cell_size(bits) && i < count; i++)
        if (cells_get(cells, i) > bit_mask(bits))
            return input_damaged(in, "a cell has more than %d bits", bits);
    return true;
}

int input_memory_of(const ElfInput *in, const InputSection *section) {
    if (!(section->header.sh_flags & SHF_ALLOC))
        return NO_MEMORY;
    int memory = notes_memory_of(&in->notes, section->name);
    EACH (home, in->machine->homes)
        if (memory == NO_MEMORY && section_goes_with(section->name, home->name))
            memory = home->memory;
    return memory == NO_MEMORY ? in->machine->code_memory : memory;
}

static size_t find_section(const ElfInput *in, Elf32_Word type) {
    EACH (section, in->sections)
        if (section->header.sh_type == type)
            return (size_t)(section - in->sections.items);
    return 0;
}

bool input_symbols(ElfInput *in, InputSymbols *symbols) {
    size_t table = find_section(in, SHT_SYMTAB), far_table = find_section(in, SHT_SYMTAB_SHNDX);
    const void *items = NULL, *far_sections = NULL;
    size_t far_count = 0;
    *symbols = (InputSymbols){0};
    if (!table)
        return true;
    if (!input_records(in, table, ELF_T_SYM, &items, &symbols->count) ||
        !read_strings(in, in->sections.items[table].header.sh_link, &symbols->names) ||
        (far_table && !input_records(in, far_table, ELF_T_WORD, &far_sections, &far_count)))
        return false;
    symbols->items = items;
    symbols->far_sections = far_count >= symbols->count ? far_sections : NULL;
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->items[i].st_name >= symbols->names.length)
            return input_damaged(in, "the name of symbol %zu lies outside the table of names", i);
    return true;
}

uint64_t input_constant(const ElfInput *in, const char *name, const Elf32_Sym *symbol) {
    const uint64_t *whole =
        in->notes.constants.count ? map_get(&in->notes.constants, text_of(name)) : NULL;
    return whole && (uint32_t)*whole == symbol->st_value ? *whole : symbol->st_value;
}
