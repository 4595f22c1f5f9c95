#include "object/elf/read_unit.h"

#include "object/elf/input.h"

typedef struct {
    ElfInput in;
    Unit *unit;
    int *numbers; // in the unit, of each of the file's sections; IN_NO_SECTION if it is left out
} UnitReader;

static bool is_wanted(const InputSection *section) {
    const Elf32_Shdr *header = &section->header;
    if (header->sh_flags & SHF_ALLOC)
        return header->sh_type != SHT_NOTE && header->sh_type != SHT_NULL;
    return header->sh_type == SHT_PROGBITS && strncmp(section->name, ".debug_", 7) == 0;
}

static bool decompress(ElfInput *in, size_t index, UnitSection *section) {
    Elf_Scn *compressed = elf_getscn(in->elf, index);
    const Elf_Data *data =
        elf_compress(compressed, 0, 0) > 0 ? elf_getdata(compressed, NULL) : NULL;
    if (!data)
        return input_damaged(in, "`%s` cannot be decompressed: %s", section->name, elf_errmsg(-1));
    section->size = data->d_size;
    section->alignment = 1;
    section->cells =
        (Cells){8, data->d_size, data->d_size, arena_copy(in->arena, data->d_buf, data->d_size)};
    return true;
}

static bool read_section(UnitReader *r, size_t index) {
    ElfInput *in = &r->in;
    const InputSection *source = &in->sections.items[index];
    const Elf32_Shdr *header = &source->header;
    int memory = input_memory_of(in, source), bits = cell_bits_in(in->machine, memory);
    r->numbers[index] = (int)r->unit->sections.count;
    PUSH(in->arena, r->unit->sections,
         (UnitSection){source->name,
                       memory,
                       {bits},
                       header->sh_size / cell_size(bits),
                       MAX(header->sh_addralign, 1),
                       .is_reserved = header->sh_type == SHT_NOBITS,
                       .is_code = header->sh_flags & SHF_EXECINSTR,
                       .is_kept = header->sh_flags & SHF_GNU_RETAIN});
    UnitSection *section = &LAST(r->unit->sections);
    if (!is_power_of_two(section->alignment))
        return input_damaged(in, "the alignment of `%s` is no power of two", section->name);
    if (memory == NO_MEMORY && header->sh_flags & SHF_COMPRESSED)
        return decompress(in, index, section);
    return section->is_reserved ||
           input_cells(in, header->sh_offset, header->sh_size, bits, &section->cells);
}

static bool place_symbol(UnitReader *r, size_t index, UnitSymbol *symbol) {
    if (index >= r->in.sections.count)
        return input_damaged(&r->in, "the symbol `%s` lies in no section", symbol->name);
    symbol->section = r->numbers[index];
    if (symbol->section == IN_NO_SECTION)
        *symbol = (UnitSymbol){"", .section = IN_ABSOLUTE};
    // Each object that needs a group has a copy of it.
    else if (symbol->binding && r->in.sections.items[index].header.sh_flags & SHF_GROUP)
        symbol->binding = BINDING_WEAK;
    return true;
}

static bool read_symbol(UnitReader *r, const InputSymbols *symbols, size_t i, UnitSymbol *symbol) {
    const Elf32_Sym *source = &symbols->items[i];
    int binding = ELF32_ST_BIND(source->st_info), type = ELF32_ST_TYPE(source->st_info);
    bool is_named = type != STT_SECTION && type != STT_FILE;
    *symbol = (UnitSymbol){is_named ? symbols->names.start + source->st_name : "", source->st_value,
                           source->st_size, .is_inner = is_inner_label(source),
                           .binding = binding == STB_LOCAL    ? BINDING_LOCAL
                                      : binding == STB_GLOBAL ? BINDING_GLOBAL
                                                              : BINDING_WEAK};
    switch (source->st_shndx) {
    case SHN_UNDEF: symbol->section = IN_NO_SECTION; break;
    case SHN_COMMON: symbol->section = IN_COMMON; break;
    case SHN_ABS:
        symbol->section = IN_ABSOLUTE;
        symbol->value = input_constant(&r->in, symbol->name, source);
        return true;
    case SHN_XINDEX:
        return place_symbol(r, symbols->far_sections ? symbols->far_sections[i] : SIZE_MAX, symbol);
    default: return place_symbol(r, source->st_shndx, symbol);
    }
    return symbol->binding != BINDING_LOCAL ||
           input_damaged(&r->in, "the local symbol `%s` has no place", symbol->name);
}

static bool read_symbols(UnitReader *r) {
    Unit *unit = r->unit;
    const char *entry = r->in.notes.entry;
    InputSymbols symbols;
    if (!input_symbols(&r->in, &symbols))
        return false;
    RESERVE(r->in.arena, unit->symbols, MAX(symbols.count, 1));
    PUSH(r->in.arena, unit->symbols, (UnitSymbol){"", .section = IN_ABSOLUTE});
    for (uint32_t i = 1; i < symbols.count; i++) {
        UnitSymbol *symbol = &unit->symbols.items[unit->symbols.count++];
        if (!read_symbol(r, &symbols, i, symbol))
            return false;
        if (entry && strcmp(symbol->name, entry) == 0)
            unit->entry_symbol = i;
        if (r->in.notes.machine && strcmp(symbol->name, FIRST_INSTRUCTION_SYMBOL) == 0)
            unit->first_instruction = i;
    }
    unit->knows_first_instruction = r->in.notes.machine != NULL;
    unit->has_entry = entry != NULL;
    return !entry || unit->entry_symbol ||
           input_damaged(&r->in, "its entry `%s` is not among its symbols", entry);
}

static bool read_fixups(UnitReader *r, size_t index) {
    ElfInput *in = &r->in;
    const InputSection *table = &in->sections.items[index];
    if (table->header.sh_info >= in->sections.count)
        return input_damaged(in, "`%s` belongs to no section", table->name);
    if (r->numbers[table->header.sh_info] == IN_NO_SECTION)
        return true;
    UnitSection *section = &r->unit->sections.items[r->numbers[table->header.sh_info]];
    bool has_addends = table->header.sh_type == SHT_RELA;
    const void *items = NULL;
    size_t count = 0;
    if (!input_records(in, index, has_addends ? ELF_T_RELA : ELF_T_REL, &items, &count))
        return false;
    section->has_stored_addends = !has_addends;
    RESERVE(in->arena, section->fixups, count);
    for (size_t i = 0; i < count; i++) {
        const Elf32_Rel *bare = (const Elf32_Rel *)items + i;
        Elf32_Rela source = has_addends ? ((const Elf32_Rela *)items)[i]
                                        : (Elf32_Rela){bare->r_offset, bare->r_info};
        Fixup fixup = {source.r_offset, ELF32_R_TYPE(source.r_info), ELF32_R_SYM(source.r_info),
                       source.r_addend};
        if (fixup.symbol >= r->unit->symbols.count || fixup.offset > section->cells.count)
            return input_damaged(in, "entry %zu of `%s` points outside its section or the symbols",
                                 i, table->name);
        section->fixups.items[section->fixups.count++] = fixup;
    }
    return true;
}

static void read_contents(UnitReader *r) {
    ElfInput *in = &r->in;
    if (in->header.e_type != ET_REL) {
        in->problem = "is neither an object nor a static executable";
        return;
    }
    r->numbers = NEW_ARRAY(in->arena, int, in->sections.count);
    for (size_t i = 0; i < in->sections.count; i++) {
        r->numbers[i] = IN_NO_SECTION;
        if (is_wanted(&in->sections.items[i]) && !read_section(r, i))
            return;
    }
    if (!read_symbols(r))
        return;
    for (size_t i = 0; i < in->sections.count; i++) {
        Elf32_Word type = in->sections.items[i].header.sh_type;
        if ((type == SHT_RELA || type == SHT_REL) && !read_fixups(r, i))
            return;
    }
    EACH (relocation, in->notes.relocations)
        PUSH(in->arena, r->unit->relocations, *relocation);
}

Unit *elf_read_unit(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                    FileContents file) {
    UnitReader r = {{arena, machine, file}, CLONE(arena, Unit, path)};
    if (input_open(&r.in))
        read_contents(&r);
    return input_close(&r.in, diags, path) ? r.unit : NULL;
}
