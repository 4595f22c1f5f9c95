// The table of addresses that indirect relocations reach, which other linkers call the GOT.
// It is a section of the linker's own unit, with an entry for each symbol that needs one.
#include "link/linker.h"

static uint64_t entry_step(const Linker *l) {
    return address_table_step(l->machine->pc_bits, l->machine->code->cells.bits);
}

static bool has_indirect_relocations(const Machine *machine) {
    for (size_t i = 0; i < COUNT(machine->elf->relocations); i++)
        if (machine->elf->relocations[i] &&
            machine->elf->relocations[i]->kind == RELOCATION_INDIRECT)
            return true;
    return false;
}

void open_address_table(Linker *l) {
    const IrArray *cells = &l->machine->code->cells;
    if (has_indirect_relocations(l->machine))
        PUSH(l->arena, l->own_unit.sections,
             (UnitSection){ADDRESS_TABLE_SECTION, cells->index, {cells->bits}, 0, entry_step(l)});
}

// A global has one entry for all units.
static const void *key_of(const Module *module, uint32_t symbol) {
    return module->globals[symbol] ? (const void *)module->globals[symbol]
                                   : &module->unit->symbols.items[symbol];
}

static void add_entries(Linker *l, const Part *part) {
    UnitSection *table = &LAST(l->own_unit.sections);
    EACH (fixup, part->section->fixups) {
        const Relocation *relocation = relocation_of(part, fixup);
        if (!relocation || relocation->kind != RELOCATION_INDIRECT)
            continue;
        const void *key = key_of(part->module, fixup->symbol);
        if (map_get_pointer(&l->table_offsets, key))
            continue;
        map_put_pointer(l->arena, &l->table_offsets, key, CLONE(l->arena, uint64_t, table->size));
        table->size += entry_step(l);
    }
}

static Part *table_part(const Linker *l) {
    return &LAST(l->modules).parts[l->own_unit.sections.count - 1];
}

void size_address_table(Linker *l) {
    if (!has_indirect_relocations(l->machine))
        return;
    EACH (module, l->modules)
        EACH_PART (part, module)
            if (part->is_live)
                add_entries(l, part);
    table_part(l)->is_live = l->table_offsets.count > 0;
    const Group *group = map_get(&l->groups_by_name, text_of(ADDRESS_TABLE_SECTION));
    if (l->table_offsets.count && group->rule->is_reserved)
        diag_error(l->diags, (Span){0},
                   "`%s` only reserves cells, but a table of addresses belongs in it",
                   group->rule->name);
}

uint64_t store_in_address_table(Linker *l, const Module *module, uint32_t symbol) {
    const Part *table = table_part(l);
    uint64_t offset = *(const uint64_t *)map_get_pointer(&l->table_offsets, key_of(module, symbol));
    Cells *cells = &l->object->sections.items[table->output].cells;
    uint64_t address = symbol_address(module, symbol);
    int count = (l->machine->pc_bits + cells->bits - 1) / cells->bits;
    for (int i = 0; i < count; i++)
        cells_set(cells, table->first_cell + offset + (uint64_t)i,
                  address >> part_at(l->machine->code->cells.order, i, count) * cells->bits &
                      bit_mask(cells->bits));
    return table->address + offset;
}
