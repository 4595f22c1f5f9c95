// Shares lines, routines and labels out among the compile units, and writes those.
#include <stdlib.h>

#include "object/dwarf/output.h"

static const char *const part_names[DWARF_SECTIONS] = {
    ".debug_abbrev", ".debug_info", ".debug_line", ".debug_ranges", ".debug_frame"};

typedef struct {
    DwarfOutput *d;
    DwarfUnit *units, *rest; // the second is the last
    Map by_declaration;
    DebugRoutine *routines; // by address
} Sharer;

static bool is_in_code(const DwarfOutput *d, int section) {
    return section >= 0 && d->unit->sections.items[section].memory == d->options->code_memory;
}

// In a placed program, all lies in section 0.
static int compare_addresses(DebugAddress a, DebugAddress b) {
    int difference = MAX(a.base, 0) - MAX(b.base, 0);
    return difference ? difference : (a.offset > b.offset) - (a.offset < b.offset);
}

static int by_start(const void *a, const void *b) {
    return compare_addresses(((const DebugRoutine *)a)->start, ((const DebugRoutine *)b)->start);
}

static int compare_to_routine(const void *key, const void *item) {
    const DebugAddress *address = key;
    const DebugRoutine *routine = item;
    if (compare_addresses(*address, routine->start) < 0)
        return -1;
    return compare_addresses(*address, address_plus(routine->start, routine->size)) >= 0;
}

static const DebugRoutine *routine_at(const Sharer *s, int section, uint64_t offset) {
    size_t count = s->d->unit->debug.routines.count;
    return count ? bsearch(&(DebugAddress){section, offset}, s->routines, count,
                           sizeof *s->routines, compare_to_routine)
                 : NULL;
}

static DwarfUnit *unit_of(const Sharer *s, const DebugRoutine *routine) {
    return routine && routine->function
               ? map_get_pointer(&s->by_declaration, routine->function->unit)
               : s->rest;
}

// Compiled code that has no source of its own goes with that before it.
static void share_lines(Sharer *s) {
    Span last = {0};
    EACH (line, s->d->unit->lines) {
        if (!is_in_code(s->d, line->section))
            continue;
        const DebugRoutine *routine = routine_at(s, line->section, line->offset);
        DwarfRow row = {*line};
        if (routine) {
            row.starts_routine = line->offset == routine->start.offset;
            row.starts_body =
                routine->function && line->offset == routine->start.offset + routine->body_start;
            if (row.starts_routine)
                last = routine->function ? routine->function->span : (Span){0};
            last = row.line.span = line->span.offset ? line->span : last;
        }
        if (!routine || routine->function || last.offset)
            PUSH(s->d->arena, unit_of(s, routine)->rows, row);
    }
}

static Sharer share_out(DwarfOutput *d) {
    DebugData *data = &d->unit->debug;
    Sharer s = {d, NEW_ARRAY(d->arena, DwarfUnit, data->units.count + 1),
                .routines = data->routines.items};
    s.rest = s.units;
    EACH (declared, data->units) {
        s.rest->declared = *declared;
        map_put_pointer(d->arena, &s.by_declaration, *declared, s.rest++);
    }
    if (data->routines.count)
        qsort(s.routines, data->routines.count, sizeof *s.routines, by_start);
    EACH (routine, data->routines)
        if (routine->function)
            PUSH(d->arena, unit_of(&s, routine)->routines, routine);
    share_lines(&s);
    EACH (label, d->unit->symbols)
        if (d->options->is_assembly && is_in_code(d, label->section) &&
            is_meant_for_people(label->name) && !routine_at(&s, label->section, label->value))
            PUSH(d->arena, s.rest->labels, *label);
    return s;
}

static void add_parts(Arena *arena, const DwarfOptions *options, Unit *unit, bool is_placed) {
    int part_count = unit->debug.routines.count && unit->debug.routines.items->registers
                         ? DWARF_SECTIONS
                         : FRAME;
    DwarfOutput d = {arena,
                     options,
                     unit,
                     is_placed,
                     (int)unit->sections.count,
                     NEW_ARRAY(arena, uint32_t, unit->sections.count + DWARF_SECTIONS)};
    for (int part = 0; part < part_count; part++) {
        d.parts[part] = writer_in_memory(arena);
        PUSH(arena, unit->sections, (UnitSection){part_names[part], NO_MEMORY, .alignment = 1});
    }
    Sharer s = share_out(&d);
    bool has_rest = s.rest == s.units || s.rest->rows.count;
    for (DwarfUnit *next = s.units; next < s.rest + has_rest; next++) {
        dwarf_put_entries(&d, next);
        dwarf_put_lines(&d, next);
    }
    dwarf_number(&d, ABBREV, 0, 1);
    dwarf_put_frames(&d, &unit->debug);
    for (int part = 0; part < part_count; part++) {
        UnitSection *section = &unit->sections.items[d.first_part + part];
        section->size = d.parts[part].buffer.count;
        section->cells = (Cells){8, section->size, section->size, d.parts[part].buffer.items};
    }
}

void dwarf_add_to_unit(Arena *arena, const DwarfOptions *options, Unit *unit) {
    add_parts(arena, options, unit, false);
}

// A placed program is like a unit whose one section is all of the code memory.
void dwarf_add_to_object(Arena *arena, const DwarfOptions *options, Object *object) {
    Unit unit = {.debug = object->debug};
    PUSH(arena, unit.sections, (UnitSection){.memory = options->code_memory});
    EACH (line, object->lines)
        if (line->memory == options->code_memory)
            PUSH(arena, unit.lines,
                 (UnitLine){0, (uint32_t)line->address, line->count, line->span});
    EACH (symbol, object->symbols)
        if (symbol->memory == options->code_memory)
            PUSH(arena, unit.symbols, (UnitSymbol){symbol->name, symbol->value});
    add_parts(arena, options, &unit, true);
    EACH (section, unit.sections)
        if (section->memory == NO_MEMORY)
            PUSH(arena, object->sections, (Section){section->name, NO_MEMORY, section->cells});
}
