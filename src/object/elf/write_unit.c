// Writes a unit as a relocatable object.
#include <inttypes.h>

#include "object/elf/output.h"

typedef struct {
    ElfOutput file;
    const Unit *unit;
    uint32_t *numbers;          // in the file, of each of the unit's symbols
    uint32_t next_high_address; // the symbol for the next fixup that has one
} UnitWriter;

static void add_section(ElfOutput *file, const UnitSection *section) {
    OutputSection out = output_cells(file, section->name, section->memory, section->is_code,
                                     section->cells.data, section->size);
    out.header.sh_type = section->is_reserved ? SHT_NOBITS : SHT_PROGBITS;
    uint64_t alignment = section->alignment & -section->alignment; // ELF has only powers of two
    out.header.sh_addralign = (Elf32_Word)MIN(MAX(alignment, 1), 1U << 31);
    output_add_section(file, section->name, out);
    if (section->memory != NO_MEMORY)
        notes_write_section(&file->notes, section->name, section->memory);
}

static int type_of(const Unit *unit, const char *name, const UnitSymbol *symbol) {
    if (symbol->section < 0)
        return symbol->section == IN_COMMON ? STT_OBJECT : STT_NOTYPE;
    if (!*name || !symbol->size)
        return *name ? STT_NOTYPE : STT_SECTION;
    return unit->sections.items[symbol->section].is_code ? STT_FUNC : STT_OBJECT;
}

static uint32_t add_symbol(UnitWriter *w, const char *name, const UnitSymbol *symbol,
                           Binding binding) {
    static const int bindings[] = {
        [BINDING_LOCAL] = STB_LOCAL, [BINDING_GLOBAL] = STB_GLOBAL, [BINDING_WEAK] = STB_WEAK};
    int section = symbol->section;
    return output_add_symbol(
        &w->file, name, symbol->value,
        (Elf32_Sym){.st_size = (Elf32_Word)symbol->size,
                    .st_info = ELF32_ST_INFO(bindings[binding], type_of(w->unit, name, symbol)),
                    .st_other = visibility_of(symbol->is_inner, binding != BINDING_LOCAL),
                    .st_shndx = section == IN_ABSOLUTE ? SHN_ABS
                                : section == IN_COMMON ? SHN_COMMON
                                                       : section + 1});
}

// An addend is signed, so such an address becomes a symbol.
static bool has_high_address(const Fixup *fixup) {
    return !fixup->symbol && fixup->addend > INT32_MAX && fixup->addend <= UINT32_MAX;
}

static void add_high_addresses(UnitWriter *w) {
    w->next_high_address = (uint32_t)w->file.symbols.count;
    EACH (section, w->unit->sections)
        EACH (fixup, section->fixups)
            if (has_high_address(fixup))
                output_add_symbol(&w->file, "", (uint64_t)fixup->addend,
                                  (Elf32_Sym){.st_shndx = SHN_ABS});
}

static void add_symbols(UnitWriter *w) {
    const Unit *unit = w->unit;
    const UnitSymbol *symbols = unit->symbols.items, *entry = &symbols[unit->entry_symbol];
    add_high_addresses(w);
    if (unit->has_entry)
        notes_write_entry(&w->file.notes, entry->binding ? entry->name : ENTRY_SYMBOL);
    if (unit->has_entry && !entry->binding)
        add_symbol(w, ENTRY_SYMBOL, entry, BINDING_LOCAL);
    if (unit->first_instruction)
        add_symbol(w, FIRST_INSTRUCTION_SYMBOL, &symbols[unit->first_instruction], BINDING_LOCAL);
    for (int wants_locals = 1; wants_locals >= 0; wants_locals--)
        for (size_t i = 1; i < unit->symbols.count; i++)
            if ((symbols[i].binding == BINDING_LOCAL) == wants_locals)
                w->numbers[i] = add_symbol(w, symbols[i].name, &symbols[i], symbols[i].binding);
}

static void add_fixups(UnitWriter *w, const UnitSection *section, uint32_t symbol_table) {
    ElfOutput *file = &w->file;
    Elf32_Rela *records = NEW_ARRAY(file->arena, Elf32_Rela, section->fixups.count),
               *next = records;
    EACH (fixup, section->fixups) {
        if (has_high_address(fixup)) {
            *next++ =
                (Elf32_Rela){fixup->offset, ELF32_R_INFO(w->next_high_address++, fixup->type)};
            continue;
        }
        if (fixup->addend < INT32_MIN || fixup->addend > INT32_MAX)
            file->problem = arena_printf(
                file->arena, "%" PRId64 " is added to `%s`, and an addend has only 32 bits",
                fixup->addend, w->unit->symbols.items[fixup->symbol].name);
        *next++ = (Elf32_Rela){fixup->offset, ELF32_R_INFO(w->numbers[fixup->symbol], fixup->type),
                               (Elf32_Sword)fixup->addend};
    }
    Elf32_Shdr header = {.sh_type = SHT_RELA,
                         .sh_flags = SHF_INFO_LINK,
                         .sh_size = (Elf32_Word)(section->fixups.count * sizeof *records),
                         .sh_link = symbol_table,
                         .sh_info = (Elf32_Word)(section - w->unit->sections.items) + 1,
                         .sh_addralign = 4,
                         .sh_entsize = sizeof *records};
    output_add_section(file, text_join(file->arena, ".rela", section->name),
                       (OutputSection){header, records, ELF_T_RELA});
}

const char *elf_write_unit(Arena *scratch, const ElfMachine *machine, const Unit *unit,
                           Writer *out) {
    UnitWriter w = {.unit = unit, .numbers = NEW_ARRAY(scratch, uint32_t, unit->symbols.count)};
    output_start(&w.file, scratch, machine, ET_REL);
    uint32_t symbol_table = 1;
    EACH (section, unit->sections) {
        add_section(&w.file, section);
        symbol_table += section->fixups.count ? 2 : 1;
    }
    add_symbols(&w);
    EACH (section, unit->sections)
        if (section->fixups.count)
            add_fixups(&w, section, symbol_table);
    EACH (relocation, unit->relocations)
        notes_write_relocation(&w.file.notes, relocation);
    return output_finish(&w.file, out);
}
