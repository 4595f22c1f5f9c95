// Turns what a line leaves to the linker into fixups: of the machine's published relocations where
// those do the same, and else of relocations that the unit defines.
#include <inttypes.h>

#include "asm/unit_maker.h"

// The same patch for a relocation that starts so far into the line.
static Patch rebased(const UnitMaker *m, Patch patch, int start, int here) {
    Arena *arena = m->as->arena;
    patch.offset -= start;
    if (!here)
        return patch;
    const IrExpr *line = ir_binary(arena, IR_SUB, patch_parameter(arena, PATCH_HERE),
                                   ir_const(arena, IR_MAX_BITS, (uint64_t)here));
    patch.value =
        ir_substitute(arena, patch.value, (const IrExpr *[]){m->as->patch_target, line, NULL});
    return patch;
}

static const Relocation *published(UnitMaker *m, RelocationKind kind, const Patch *patches,
                                   size_t count) {
    PatchMemo *memo = patch_memo(m->as, patches, count);
    bool is_paired = kind == RELOCATION_PAIRED;
    if (!memo->is_sought[is_paired])
        memo->published[is_paired] = machine_find_relocation(m->as->machine, kind, patches, count);
    memo->is_sought[is_paired] = true;
    return memo->published[is_paired];
}

static const Relocation *define_relocation(UnitMaker *m, const Patch *patch, Span span) {
    Assembler *as = m->as;
    const char *text = patch_to_text(as->arena, patch);
    const Relocation *relocation = text ? map_get(&m->relocations, text_of(text)) : NULL;
    if (relocation)
        return relocation;
    while (m->next_own_number && as->machine->elf->relocations[m->next_own_number])
        m->next_own_number--;
    relocation = text ? relocation_from_text(as->arena, text, m->next_own_number) : NULL;
    if (!relocation || !m->next_own_number) {
        asm_error(as, span,
                  relocation ? "an object has at most 255 kinds of relocation"
                             : "a linker cannot complete this operand");
        return NULL;
    }
    map_put(as->arena, &m->relocations, text_of(text), relocation);
    PUSH(m->arena, m->unit->relocations,
         (OwnRelocation){m->next_own_number--, text_copy(m->arena, text_of(text))});
    return relocation;
}

static const Relocation *derived(UnitMaker *m, const Patch *patch, Span span) {
    PatchMemo *memo = patch_memo(m->as, patch, 1);
    return memo->derived ? memo->derived : (memo->derived = define_relocation(m, patch, span));
}

static void add_fixup(UnitMaker *m, Spot line, int offset, const Relocation *relocation,
                      uint32_t symbol, Wide addend) {
    Fixup fixup = {(uint32_t)(spot_address(m->as, line) + (uint64_t)offset), relocation->number,
                   symbol, (int64_t)addend};
    PUSH(m->arena, m->unit->sections.items[m->section_numbers[line.section]].fixups, fixup);
    if (m->as->options->listing)
        PUSH(
            m->as->arena, m->as->sections.items[line.section].listed_fixups,
            (ListedFixup){fixup.offset,
                          arena_printf(m->as->arena, "%s%s%s",
                                       relocation->fixup_name ? relocation->fixup_name : "",
                                       relocation->fixup_name ? ", " : "",
                                       describe_fixup(m->as->arena, m->unit, &fixup, relocation))});
}

const Relocation *const *unit_relocations(Arena *arena, const Machine *machine, const Unit *unit) {
    const Relocation **all =
        arena_copy(arena, machine->elf->relocations, sizeof machine->elf->relocations);
    EACH (own, unit->relocations)
        all[own->type] = relocation_from_text(arena, own->text, own->type);
    return all;
}

const char *describe_fixup(Arena *arena, const Unit *unit, const Fixup *fixup,
                           const Relocation *relocation) {
    const char *name = unit_symbol_name(unit, fixup->symbol);
    const char *kind = relocation ? relocation_describe(arena, relocation)
                                  : arena_printf(arena, "relocation %" PRIu32, fixup->type);
    if (!*name)
        return fixup->addend ? arena_printf(arena, "%s: %" PRId64, kind, fixup->addend) : kind;
    return fixup->addend ? arena_printf(arena, "%s: %s%+" PRId64, kind, name, fixup->addend)
                         : arena_printf(arena, "%s: %s", kind, name);
}

static bool share_target(const LinePatch *a, const LinePatch *b) {
    return a->symbol == b->symbol && a->addend == b->addend;
}

// The second part of a distance, whose first is on its partner's line or earlier in this one.
static bool add_paired_fixup(UnitMaker *m, const PatchedLine *line, const LinePatch *open) {
    const Partner *partner = &open->partner;
    if (!partner->label && !(open > line->patches && share_target(open, open - 1)))
        return false;
    int start = open->patch.offset, first_start = partner->label ? 0 : open[-1].patch.offset;
    Patch patch = rebased(m, open->patch, start, first_start);
    const Relocation *relocation = published(m, RELOCATION_PAIRED, &patch, 1);
    if (relocation && partner->label)
        add_fixup(m, line->spot, start, relocation, unit_number_of(m, partner->label),
                  open->addend - partner->addend);
    else if (relocation)
        add_fixup(m, line->spot, start, relocation, unit_label_at(m, line->spot, first_start), 0);
    return relocation != NULL;
}

// Prefers a published relocation that covers several patches. Gives how many it took.
static int add_fixups_from(UnitMaker *m, const PatchedLine *line, int first) {
    const LinePatch *open = &line->patches[first];
    int start = open->patch.offset, count = 0;
    Patch patches[MAX_LINE_PATCHES];
    for (; first + count < line->patch_count && share_target(open, open + count); count++)
        patches[count] = rebased(m, open[count].patch, start, start);
    const Relocation *relocation = NULL;
    while (count && !(relocation = published(m, RELOCATION_PLAIN, patches, (size_t)count)))
        count--;
    if (!relocation && add_paired_fixup(m, line, open))
        return 1;
    if (relocation || (relocation = derived(m, patches, open->span)))
        add_fixup(m, line->spot, start, relocation, unit_number_of(m, open->symbol), open->addend);
    return MAX(count, 1);
}

void add_fixups(UnitMaker *m, const PatchedLine *line) {
    for (int i = 0; i < line->patch_count;)
        i += add_fixups_from(m, line, i);
}
