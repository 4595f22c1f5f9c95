// Gives the gaps their cells, once the layout has settled, and so makes each section's extents.
#include <inttypes.h>

#include "asm/assembler.h"

static bool has_cells(const Assembler *as, const OpenSection *section, const Gap *gap) {
    return (gap->kind != GAP_RESERVE || as->is_relocatable) && !section->is_reserved;
}

static bool continues(const Extent *earlier, Extent extent) {
    return earlier->is_reserved == extent.is_reserved &&
           earlier->address + earlier->count == extent.address;
}

static void add_extent(Arena *arena, Section *section, Extent extent) {
    if (section->extents.count && continues(&LAST(section->extents), extent))
        LAST(section->extents).count += extent.count;
    else if (extent.count)
        PUSH(arena, section->extents, extent);
}

// An instruction's cells are left for when it is encoded.
static void fill_gap(const Assembler *as, Cells *cells, size_t first, const Gap *gap) {
    if (gap->kind == GAP_INSTRUCTION)
        return;
    const GapCause *cause = &as->gap_causes.items[gap->cause];
    size_t unit = cause->pads_as_code && as->padding.bits == cells->bits ? as->padding.count : 0;
    size_t size = gap->size, plain = unit ? size % unit : size;
    cells_fill(cells, first, cause->fill, plain);
    for (size_t i = plain; i < size; i++)
        cells_set(cells, first + i, cells_get(&as->padding, (i - plain) % unit));
}

static void check_bank(Assembler *as, const OpenSection *section, const Gap *gap, Span span) {
    const Memory *memory = section->memory;
    uint64_t start = gap->address - gap->size, end = gap->address + cells_after(section, gap);
    if (start == end || gap->displacement != section->displacement)
        return;
    if (start < memory->bank_address)
        asm_error(as, span,
                  "a bank starts at 0x%" PRIX64 ", so nothing in it can lie at 0x%" PRIX64,
                  memory->bank_address, start);
    else if (end > memory->bank_address + memory->bank_cells)
        asm_error(as, span, "`%s` holds %" PRIu64 " cells; the program needs %" PRIu64,
                  section->name, memory->bank_cells, end - memory->bank_address);
}

// Adds the cells that its gaps will take to `*total`.
static bool fits(Assembler *as, const OpenSection *section, uint64_t *total) {
    const IrArray *cells = &section->memory->cells;
    Span placed_by = section->span;
    as->has_failed = false;
    EACH (gap, section->gaps) {
        uint64_t size = gap->size;
        if (size > memory_image_cells(section->memory))
            asm_error(as, blame_gap(as, gap),
                      "`%s` holds %" PRIu64 " cells; this alone needs %" PRIu64, cells->name,
                      cells->count, size);
        *total += has_cells(as, section, gap) && !as->has_failed ? size : 0;
        if (*total > MAX_STORED_CELLS)
            asm_error(as, blame_gap(as, gap),
                      "a program stores at most %d cells; `.res` and `.org` leave gaps of any size",
                      MAX_STORED_CELLS);
        as->context = 0;
        placed_by = gap->kind >= GAP_ORG ? blame_gap(as, gap) : placed_by;
        if (section->is_bank)
            check_bank(as, section, gap, placed_by);
    }
    return !as->has_failed;
}

void check_sizes(Assembler *as) {
    uint64_t total = as->stored_cells;
    EACH (section, as->sections)
        section->has_failed = total > MAX_STORED_CELLS || !fits(as, section, &total);
    EACH (section, as->sections)
        section->has_failed |= total > MAX_STORED_CELLS;
}

// Moves the cells apart, from the last on. Afterwards the gaps' `first_cell` count the new ones
// too.
static void insert_cells(Assembler *as, OpenSection *open) {
    size_t shift = 0, end = open->cells.count, size = cell_size(open->cells.bits);
    EACH (gap, open->gaps)
        shift += has_cells(as, open, gap) ? gap->size : 0;
    cells_extend(as->result_arena, &open->cells, shift);
    char *data = open->cells.data;
    for (Gap *gap = &LAST(open->gaps); shift; gap--) {
        size_t first = gap->first_cell;
        memmove(data + (first + shift) * size, data + first * size, (end - first) * size);
        gap->first_cell = (uint32_t)(first + shift);
        end = first;
        if (has_cells(as, open, gap)) {
            shift -= gap->size;
            fill_gap(as, &open->cells, first + shift, gap);
        }
    }
}

Section open_gaps(Assembler *as, OpenSection *open) {
    Arena *arena = as->result_arena;
    const Memory *home = open->home ? open->home : open->memory;
    Section section = {
        text_copy(arena, text_of(open->name)), home->cells.index,
        .has_base = open->base_gap > 0,        .base = open->gaps.items[open->base_gap].address,
        .is_code = open->has_instructions,     .displacement = open->gaps.items[0].displacement,
        .is_stored = open->home != NULL};
    Span placed_by = open->span;
    size_t next = 0;
    EACH (gap, open->gaps) {
        uint64_t place = gap->address + gap->displacement;
        bool is_reserved = !has_cells(as, open, gap);
        placed_by = gap->kind == GAP_ORG ? as->gap_causes.items[gap->cause].span : placed_by;
        add_extent(arena, &section,
                   (Extent){place - gap->size, gap->size, next, is_reserved, placed_by});
        next += is_reserved ? 0 : gap->size;
        add_extent(arena, &section,
                   (Extent){place, cells_after(open, gap), next, false, placed_by});
        next += cells_after(open, gap);
    }
    insert_cells(as, open);
    section.cells = open->cells;
    return section;
}

// A section that is stored elsewhere also takes up the addresses at which it runs.
Section running_copy(Assembler *as, const OpenSection *open, const Section *stored) {
    Section section = {stored->name, open->memory->cells.index, {.bits = open->cells.bits}};
    EACH (extent, stored->extents)
        add_extent(as->result_arena, &section,
                   (Extent){extent->address - open->gaps.items[0].displacement, extent->count, 0,
                            true, extent->span});
    return section;
}
