// From addresses to lines and labels, and back.
#include <limits.h>

#include "debug/core.h"

uint64_t code_place(const Debugger *d, uint64_t address) {
    int memory;
    uint64_t index;
    bool is_banked = d->atlas.locator.knows_banks && is_in_window(d->machine->code, address);
    return is_banked && sim_locate_code(d->sim, address, &memory, &index) ? index : address;
}

const Row *row_at(const Debugger *d, uint64_t address) {
    return atlas_row_at(&d->atlas, code_place(d, address));
}

Spot debugger_spot_at(const Debugger *d, uint64_t address) {
    return (Spot){address, code_place(d, address)};
}

Line debugger_line_of(const Debugger *d, Spot spot) {
    const Row *row = atlas_row_at(&d->atlas, spot.place);
    return row ? row->line : (Line){0};
}

Line debugger_line_at(const Debugger *d, uint64_t address) {
    return debugger_line_of(d, debugger_spot_at(d, address));
}

Line debugger_main_line(const Debugger *d) {
    const DebugRoutine *routine = atlas_routine_named(&d->atlas, text_of("main"));
    if (routine)
        return debugger_line_at(d, routine->start.offset + routine->body_start);
    return d->atlas.rows.count ? d->atlas.rows.items->line : (Line){0};
}

const char *debugger_find_path(const Debugger *d, const char *path) {
    return atlas_find_path(&d->atlas, path);
}

// A label of unknown size reaches as far as what was loaded behind it.
static bool reaches(const Debugger *d, const FunctionRange *range, CodePlace place) {
    const Program *program = d->atlas.program;
    if (range->label->size || place.address == range->start.address)
        return true;
    if ((size_t)place.memory >= program->images.count)
        return false;
    const Image *image = &program->images.items[place.memory];
    const Segment *segment = image_find(image, range->start.address);
    return segment && place.address < segment_end(segment);
}

Label debugger_label_at(const Debugger *d, const Memory *memory, uint64_t address) {
    return debugger_label_of(d, memory, spot_in(d, space_of_cells(memory), address));
}

Label debugger_label_of(const Debugger *d, const Memory *memory, Spot spot) {
    const DebugRoutine *routine =
        memory == d->machine->code ? atlas_routine_at(&d->atlas, spot.address) : NULL;
    if (routine && routine->function)
        return (Label){routine->function->name, spot.address - routine->start.offset};
    CodePlace place = {memory->cells.index, spot.place};
    const FunctionRange *range = locate_function(&d->atlas.locator, place);
    return range && reaches(d, range, place)
               ? (Label){range->label->name, place.address - range->start.address}
               : (Label){0};
}

static int first_line_from(const Atlas *atlas, Line line) {
    int first = INT_MAX;
    EACH (row, atlas->rows)
        if (row->line.path == line.path && row->line.number >= line.number)
            first = MIN(first, row->line.number);
    return first;
}

static Spot body_of(const DebugRoutine *routine) {
    uint64_t address = routine->start.offset + routine->body_start;
    return (Spot){address, address};
}

// A line has one spot in each function, and one each time that a macro is used.
Spots debugger_find_line(const Debugger *d, Arena *arena, Line line) {
    const Atlas *atlas = &d->atlas;
    const DebugRoutine *last = NULL;
    Spots spots = {0};
    line.path = atlas_find_path(atlas, line.path);
    line.number = first_line_from(atlas, line);
    EACH (row, atlas->rows) {
        if (!is_same_line(row->line, line))
            continue;
        const DebugRoutine *routine = atlas_routine_at(atlas, row->start.address);
        routine = is_compiled_routine(routine) ? routine : NULL;
        bool is_in_prologue = routine && row->start.address < body_of(routine).address;
        if (!routine || routine != last)
            PUSH(arena, spots, is_in_prologue ? body_of(routine) : row->start);
        last = routine;
    }
    return spots;
}

Spots debugger_find_function(const Debugger *d, Arena *arena, Text name) {
    Spots spots = {0};
    const Routines *routines = atlas_routines_named(&d->atlas, name);
    const ProgramSymbol *label = routines ? NULL : program_find_symbol(d->atlas.program, name);
    if (routines)
        EACH (routine, *routines)
            PUSH(arena, spots, body_of(*routine));
    if (label && label->memory == d->machine->code->cells.index)
        PUSH(arena, spots, spot_of_label(label));
    return spots;
}

bool debugger_is_bytecode(const Debugger *d, Spot spot) {
    const Row *row = atlas_row_at(&d->atlas, spot.place);
    return row && row->is_bytecode && !d->machine->hosting;
}

const Source *debugger_source(Debugger *d, const char *path) {
    return strcmp(path, "-") != 0 ? sources_find_or_read(d->atlas.sources, path) : NULL;
}

bool debugger_line_text(const Debugger *d, const Source *source, int number, Text *text) {
    Span start = sources_span_at(d->atlas.sources, source, number, 1);
    if (!start.offset || start.offset - source->base == source->text.length)
        return false;
    *text = sources_locate(d->atlas.sources, start).line_text;
    return true;
}
