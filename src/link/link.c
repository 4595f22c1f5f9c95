#include "link/link.h"

#include <inttypes.h>

#include "link/placement.h"

static const char *describe(Arena *scratch, const Placement *placement) {
    const Extent *extent = placement->extent;
    return arena_printf(scratch, "`%s` at 0x%" PRIX64 "..0x%" PRIX64 " (%" PRIu64 " %scell%s)",
                        placement->section->name, extent->address,
                        extent->address + extent->count - 1, extent->count,
                        extent->is_reserved ? "reserved " : "", plural(extent->count));
}

static void report_overlap(Arena *scratch, Diags *diags, const Placement *lower,
                           const Placement *upper) {
    uint64_t shared =
        (uint64_t)(MIN(placement_end(lower), placement_end(upper)) - upper->extent->address);
    // The one that was placed later in the source is the likelier mistake.
    bool blames_upper = upper->extent->span.offset >= lower->extent->span.offset;
    const Placement *blamed = blames_upper ? upper : lower, *other = blames_upper ? lower : upper;
    diag_error(diags, blamed->extent->span, "%s overlaps %s by %" PRIu64 " cell%s",
               describe(scratch, blamed), describe(scratch, other), shared, plural(shared));
    if (other->extent->span.offset)
        diag_note(diags, other->extent->span, "the other was placed here");
}

static void check_placements(Arena *scratch, Diags *diags, const Memory *memory,
                             const Placements *placements) {
    const Placement *highest = NULL;
    EACH (placement, *placements) {
        if (highest && placement->extent->address < placement_end(highest))
            report_overlap(scratch, diags, highest, placement);
        if (!highest || placement_end(placement) > placement_end(highest))
            highest = placement;
    }
    if (highest && placement_end(highest) > memory_image_cells(memory)) {
        diag_error(diags, highest->extent->span,
                   "`%s` holds %" PRIu64 " cell%s; the program needs %s", memory->cells.name,
                   memory->cells.count, plural(memory->cells.count),
                   wide_decimal(scratch, placement_end(highest)));
        if (highest->extent->address)
            diag_note(diags, (Span){0}, "it ends with %s", describe(scratch, highest));
    }
}

// The cells of extents that follow each other in memory. They are copied only if
// they do not also follow each other in one section.
static Cells join_cells(Arena *arena, const Placement *first, const Placement *end) {
    const Cells *source = &first->section->cells;
    size_t count = 0;
    bool is_one_piece = true;
    for (const Placement *part = first; part < end; count += part++->extent->count)
        is_one_piece &= part->section == first->section &&
                        part->extent->first_cell == first->extent->first_cell + count;
    size_t size = cell_size(source->bits);
    if (is_one_piece)
        return (Cells){source->bits, count, count,
                       (char *)source->data + first->extent->first_cell * size};
    Cells cells = {source->bits, 0, count, arena_alloc(arena, count * size)};
    for (const Placement *part = first; part < end; part++)
        cells_append(arena, &cells, &part->section->cells, part->extent->first_cell,
                     part->extent->count);
    return cells;
}

static void fill_image(Arena *arena, Image *image, const Placements *placements) {
    for (size_t first = 0, end; first < placements->count; first = end) {
        const Placement *items = placements->items;
        end = first + 1;
        if (items[first].extent->is_reserved)
            continue;
        while (end < placements->count && !items[end].extent->is_reserved &&
               items[end].extent->address == placement_end(&items[end - 1]))
            end++;
        PUSH(
            arena, image->segments,
            (Segment){items[first].extent->address, join_cells(arena, items + first, items + end)});
    }
}

bool link_check(Arena *arena, Diags *diags, const Machine *machine, const Object *object) {
    Arena *scratch = arena_child(arena);
    size_t errors_before = diags->errors;
    for (size_t i = 0; i < machine->memories.count; i++) {
        Placements placements = placements_in(scratch, object, (int)i);
        check_placements(scratch, diags, machine->memories.items[i], &placements);
    }
    arena_free(scratch);
    return diags->errors == errors_before;
}

const Program *link_program(Arena *arena, Diags *diags, const Machine *machine,
                            const Object *object) {
    if (!link_check(arena, diags, machine, object))
        return NULL;
    Program *program = CLONE(arena, Program, .has_entry = object->has_entry, .entry = object->entry,
                             .symbols = object->symbols, .lines = object->lines,
                             .executables = object->executables, .presets = object->presets,
                             .debug = object->debug);
    Arena *scratch = arena_child(arena);
    for (size_t i = 0; i < machine->memories.count; i++) {
        Placements placements = placements_in(scratch, object, (int)i);
        PUSH(arena, program->images, (Image){.cell_bits = machine->memories.items[i]->cells.bits});
        fill_image(arena, &LAST(program->images), &placements);
    }
    arena_free(scratch);
    return program;
}
