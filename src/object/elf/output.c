#include "object/elf/output.h"

enum { BYTES_AT_ONCE = 64 * 1024 };

void output_start(ElfOutput *file, Arena *arena, const ElfMachine *machine, Elf32_Half type) {
    Writer empty = writer_in_memory(arena);
    *file = (ElfOutput){arena, machine, .section_names = empty, empty, empty};
    file->header = (Elf32_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32,
                    (unsigned char)byte_order_of(machine), EV_CURRENT},
        .e_type = type,
        .e_machine = (Elf32_Half)machine->number,
        .e_version = EV_CURRENT,
        .e_flags = machine->flags,
        .e_ehsize = sizeof(Elf32_Ehdr),
        .e_shentsize = sizeof(Elf32_Shdr),
    };
    write_char(&file->section_names, '\0');
    write_char(&file->symbol_names, '\0');
    PUSH(arena, file->sections, (OutputSection){0});
    PUSH(arena, file->symbols, (Elf32_Sym){0});
    notes_write_start(&file->notes, machine);
}

static uint32_t add_name(Writer *names, const char *name) {
    uint32_t offset = *name ? (uint32_t)names->buffer.count : 0;
    if (*name)
        write_text(names, (Text){name, strlen(name) + 1});
    return offset;
}

uint32_t output_add_section(ElfOutput *file, const char *name, OutputSection section) {
    section.header.sh_name = add_name(&file->section_names, name);
    PUSH(file->arena, file->sections, section);
    return (uint32_t)file->sections.count - 1;
}

// Descriptions do not protect memory, but other linkers go by these flags.
static Elf32_Word flags_for(const char *name, int memory, bool is_code) {
    if (memory == NO_MEMORY)
        return 0;
    return SHF_ALLOC | (is_code ? SHF_EXECINSTR : strcasestr(name, "rodata") ? 0 : SHF_WRITE);
}

OutputSection output_cells(ElfOutput *file, const char *name, int memory, bool is_code,
                           const void *data, uint64_t count) {
    int bits = cell_bits_in(file->machine, memory);
    uint64_t size = count * cell_size(bits);
    if (size > UINT32_MAX)
        file->problem = arena_printf(file->arena, "`%s` takes 4 GiB or more", name);
    return (OutputSection){{.sh_type = data || !count ? SHT_PROGBITS : SHT_NOBITS,
                            .sh_flags = flags_for(name, memory, is_code),
                            .sh_size = (Elf32_Word)size,
                            .sh_addralign = 1},
                           data,
                           cell_type(bits)};
}

uint32_t output_add_symbol(ElfOutput *file, const char *name, uint64_t value, Elf32_Sym symbol) {
    if (value > UINT32_MAX && symbol.st_shndx == SHN_ABS)
        notes_write_constant(&file->notes, name, value);
    symbol.st_name = add_name(&file->symbol_names, name);
    symbol.st_value = (Elf32_Addr)value;
    RESERVE(file->arena, file->symbols, 1);
    file->symbols.items[file->symbols.count] = symbol;
    return (uint32_t)file->symbols.count++;
}

static OutputSection text_section(Elf32_Word type, Elf32_Word flags, const Writer *text) {
    return (OutputSection){{.sh_type = type,
                            .sh_flags = flags,
                            .sh_size = (Elf32_Word)text->buffer.count,
                            .sh_addralign = 1},
                           text->buffer.items,
                           ELF_T_BYTE};
}

static void add_tables(ElfOutput *file) {
    uint32_t locals = 0;
    EACH (symbol, file->symbols)
        locals += ELF32_ST_BIND(symbol->st_info) == STB_LOCAL;
    Elf32_Shdr symbols = {.sh_type = SHT_SYMTAB,
                          .sh_size = (Elf32_Word)(file->symbols.count * sizeof(Elf32_Sym)),
                          .sh_link = (Elf32_Word)file->sections.count + 1,
                          .sh_info = locals,
                          .sh_addralign = 4,
                          .sh_entsize = sizeof(Elf32_Sym)};
    output_add_section(file, ".symtab", (OutputSection){symbols, file->symbols.items, ELF_T_SYM});
    output_add_section(file, ".strtab", text_section(SHT_STRTAB, 0, &file->symbol_names));
    // Other linkers drop an object's notes, which would be wrong for what they make.
    output_add_section(
        file, NOTES_SECTION,
        text_section(SHT_PROGBITS, file->header.e_type == ET_REL ? SHF_EXCLUDE : 0, &file->notes));
    uint32_t name = add_name(&file->section_names, ".shstrtab");
    file->header.e_shstrndx =
        (Elf32_Half)output_add_section(file, "", text_section(SHT_STRTAB, 0, &file->section_names));
    LAST(file->sections).header.sh_name = name;
}

static uint64_t size_in_file(const OutputSection *section) {
    return section->header.sh_type == SHT_NOBITS ? 0 : section->header.sh_size;
}

static void place_sections(ElfOutput *file) {
    Elf32_Ehdr *header = &file->header;
    uint64_t end = sizeof *header + file->segments.count * sizeof(Elf32_Phdr);
    for (size_t i = 1; i < file->sections.count; i++) {
        OutputSection *section = &file->sections.items[i];
        uint64_t offset = section->header.sh_offset ? section->header.sh_offset : round_up(end, 8);
        section->header.sh_offset = (Elf32_Off)offset;
        end = MAX(end, offset + size_in_file(section));
    }
    if (end + (file->sections.count + 1) * sizeof(Elf32_Shdr) > UINT32_MAX)
        file->problem = "it would take 4 GiB or more";
    if (file->sections.count >= SHN_LORESERVE)
        file->problem = arena_printf(file->arena, "it would have %zu sections; the limit is %d",
                                     file->sections.count, SHN_LORESERVE - 1);
    header->e_shoff = (Elf32_Off)round_up(end, 4);
    header->e_shnum = (Elf32_Half)file->sections.count;
    header->e_phnum = (Elf32_Half)file->segments.count;
    header->e_phoff = header->e_phnum ? sizeof *header : 0;
    header->e_phentsize = header->e_phnum ? sizeof(Elf32_Phdr) : 0;
}

static void write_records(const ElfOutput *file, Writer *out, const void *records, size_t size,
                          Elf_Type type) {
    size_t step = BYTES_AT_ONCE - BYTES_AT_ONCE % elf32_fsize(type, 1, EV_CURRENT);
    for (size_t done = 0; done < size; done += step) {
        Elf_Data source = {(char *)records + done, type, EV_CURRENT, MIN(step, size - done)},
                 target = source;
        target.d_buf = writer_claim(out, source.d_size);
        elf32_xlatetof(&target, &source, byte_order_of(file->machine));
    }
}

static void write_zeros_until(Writer *out, uint64_t position) {
    size_t count = position - writer_position(out);
    memset(writer_claim(out, count), 0, count);
}

const char *output_finish(ElfOutput *file, Writer *out) {
    add_tables(file);
    place_sections(file);
    if (file->problem)
        return file->problem;
    uint64_t start = writer_position(out);
    elf_version(EV_CURRENT);
    write_records(file, out, &file->header, sizeof file->header, ELF_T_EHDR);
    write_records(file, out, file->segments.items, file->segments.count * sizeof(Elf32_Phdr),
                  ELF_T_PHDR);
    EACH (section, file->sections)
        if (size_in_file(section)) {
            write_zeros_until(out, start + section->header.sh_offset);
            write_records(file, out, section->data, section->header.sh_size, section->type);
        }
    write_zeros_until(out, start + file->header.e_shoff);
    EACH (section, file->sections)
        write_records(file, out, &section->header, sizeof section->header, ELF_T_SHDR);
    return NULL;
}
