// Copies each part into its section, and completes its fixups there.
#include <inttypes.h>
#include <stdlib.h>

#include "base/search.h"
#include "link/linker.h"

typedef struct {
    uint64_t target, here;
    const Fixup *source; // whose symbol the target is
} Reference;

static int by_offset(const void *left, const void *right) {
    const Fixup *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static const Fixup *sorted_fixups(Linker *l, Part *part) {
    const Fixup *fixups = part->section->fixups.items;
    size_t count = part->section->fixups.count, in_order = 1;
    while (in_order < count && fixups[in_order - 1].offset <= fixups[in_order].offset)
        in_order++;
    if (in_order >= count)
        return fixups;
    Fixup *copy = arena_copy(l->arena, fixups, count * sizeof *copy);
    qsort(copy, count, sizeof *copy, by_offset);
    return copy;
}

static const Fixup *plain_fixup_at(Linker *l, Part *part, uint64_t offset) {
    if (!part->fixups_by_offset)
        part->fixups_by_offset = sorted_fixups(l, part);
    const Fixup *fixups = part->fixups_by_offset;
    size_t count = part->section->fixups.count;
    for (size_t i = COUNT_WHILE(n, count, fixups[n].offset < offset);
         i < count && fixups[i].offset == offset; i++) {
        const Relocation *relocation = relocation_of(part, &fixups[i]);
        if (relocation && relocation->kind < RELOCATION_PAIRED)
            return &fixups[i];
    }
    return NULL;
}

// False if it reported an error.
static bool find_partner(Linker *l, Part *part, const Fixup *fixup, Reference *reference) {
    const UnitSymbol *label = &part->module->unit->symbols.items[fixup->symbol];
    // With a section's own symbol the addend leads to the partner, and else on from the target.
    uint64_t lead = *label->name ? 0 : (uint64_t)fixup->addend;
    bool is_near = label->section == part - part->module->parts;
    const Fixup *partner = is_near ? plain_fixup_at(l, part, label->value + lead) : NULL;
    if (!partner) {
        report_at(l, part, fixup->offset, "`%s` finds no relocation to pair with at `%s`",
                  relocation_of(part, fixup)->name, describe_target(l, part->module, fixup));
        return false;
    }
    *reference = (Reference){(uint64_t)partner->addend + (uint64_t)fixup->addend - lead,
                             address_in(part, partner->offset), partner};
    return true;
}

// What debug data holds for code that was removed. In a list of ranges, 0 would be its end.
static uint64_t tombstone(const Part *part) {
    const char *name = part->section->name;
    return strcmp(name, ".debug_line") == 0
               ? UINT32_MAX
               : strcmp(name, ".debug_ranges") == 0 || strcmp(name, ".debug_loc") == 0;
}

// False if the symbol is undefined.
static bool add_symbol(Linker *l, const Part *part, Reference *reference) {
    const Module *module = part->module;
    uint32_t number = reference->source->symbol;
    Global *global = module->globals[number];
    bool is_indirect = relocation_of(part, reference->source)->kind == RELOCATION_INDIRECT;
    reference->target +=
        is_indirect ? store_in_address_table(l, module, number) : symbol_address(module, number);
    if (part->section->memory == NO_MEMORY) {
        const Part *home = defining_part(module, number);
        reference->target = home && !home->is_live ? tombstone(part) : reference->target;
    } else if (global && !global->module && !global->is_provided) {
        const UnitSymbol *symbol = &module->unit->symbols.items[number];
        if (symbol->binding != BINDING_WEAK)
            report_unresolved(l, global, symbol->name);
        return symbol->binding == BINDING_WEAK;
    }
    return true;
}

// How many cells from that one on are still in one piece. It is 0 inside a cut.
static uint64_t room_at(const Part *part, uint64_t offset, uint64_t length) {
    uint64_t end = MIN(offset + length, part->section->cells.count);
    return address_in(part, end) - address_in(part, offset);
}

// The number keeps its length, and so wraps: that of a difference is right once both ends are in.
static void apply_leb128(Linker *l, const Part *part, const Fixup *fixup, Cells out) {
    enum { MORE = 0x80, LONGEST = 10 };
    Reference reference = {(uint64_t)fixup->addend, address_in(part, fixup->offset), fixup};
    size_t first = part->first_cell + (reference.here - part->address), length = 0;
    uint64_t old = 0, room = room_at(part, fixup->offset, LONGEST), cell = MORE;
    for (; length < room && cell & MORE; length++) {
        cell = cells_get(&out, first + length);
        old |= (cell & (MORE - 1)) << 7 * length;
    }
    if (cell & MORE)
        report_at(l, part, fixup->offset, "the number at `%s` has no end",
                  relocation_of(part, fixup)->name);
    if (cell & MORE || !add_symbol(l, part, &reference))
        return;
    uint64_t value =
        ir_evaluate(relocation_of(part, fixup)->patches.items->value,
                    (uint64_t[PATCH_PARAMETERS]){reference.target, reference.here, old});
    for (size_t i = 0; i < length; i++, value >>= 7)
        cells_set(&out, first + i, (value & (MORE - 1)) | (i + 1 < length ? MORE : 0));
}

static void apply(Linker *l, Part *part, const Fixup *fixup, Cells out) {
    const Relocation *relocation = relocation_of(part, fixup);
    if (relocation && relocation->kind == RELOCATION_LEB128)
        apply_leb128(l, part, fixup, out);
    if (relocation && relocation->kind > RELOCATION_PAIRED)
        return;
    size_t length = relocation ? (size_t)relocation->length : 0;
    if (!relocation || room_at(part, fixup->offset, length) < length) {
        report_at(l, part, fixup->offset,
                  relocation ? "relocation %" PRIu32 " reaches outside its section"
                             : "relocation %" PRIu32
                               " is not in the `elf` block of the description",
                  fixup->type);
        return;
    }
    Reference reference = {(uint64_t)fixup->addend, address_in(part, fixup->offset), fixup};
    size_t first = part->first_cell + (reference.here - part->address);
    uint64_t cells[MAX_RELOCATION_CELLS];
    for (size_t i = 0; i < length; i++)
        cells[i] = cells_get(&out, first + i);
    if (part->section->has_stored_addends)
        reference.target = (uint64_t)relocation_stored_addend(relocation, cells);
    if ((relocation->kind == RELOCATION_PAIRED && !find_partner(l, part, fixup, &reference)) ||
        !add_symbol(l, part, &reference))
        return;
    const char *misfit =
        relocation_apply(l->arena, l->machine, relocation, reference.target, reference.here, cells);
    if (misfit)
        report_at(l, part, fixup->offset, "`%s` does not fit (%s): %s",
                  describe_target(l, part->module, reference.source),
                  relocation_describe(l->arena, relocation), misfit);
    for (size_t i = 0; i < length; i++)
        cells_set(&out, first + i, cells[i] & bit_mask(out.bits));
}

static void copy_cells(const Part *part, Cells *out) {
    const Cells *cells = &part->section->cells;
    size_t size = cell_size(cells->bits), from = 0;
    for (size_t i = 0; i <= part->cuts.count; i++) {
        size_t end = i < part->cuts.count ? part->cuts.items[i].offset : cells->count;
        size_t to = part->first_cell + (address_in(part, from) - part->address);
        if (end > from)
            memcpy((char *)out->data + to * size, (char *)cells->data + from * size,
                   (end - from) * size);
        from = i < part->cuts.count ? end + part->cuts.items[i].count : end;
    }
}

void fill_sections(Linker *l) {
    EACH (section, l->object->sections) {
        Cells *cells = &section->cells;
        cells->capacity = cells->count;
        cells->data = arena_alloc(l->result_arena, cells->count * cell_size(cells->bits));
        arena_will_fill(cells->data, cells->count * cell_size(cells->bits));
    }
    EACH (item, l->groups)
        for (Part *part = (*item)->first; part; part = part->next) {
            if (!part->is_live || ((*item)->rule && (*item)->rule->is_reserved))
                continue;
            Cells *out = &l->object->sections.items[part->output].cells;
            copy_cells(part, out);
            EACH (fixup, part->section->fixups)
                apply(l, part, fixup, *out);
        }
}
