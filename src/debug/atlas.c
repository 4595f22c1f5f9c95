#include "debug/atlas.h"

#include <stdlib.h>

#include "base/search.h"
#include "codegen/codegen.h"
#include "isa/convention.h"
#include "object/elf.h"

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_start(const void *a, const void *b) {
    return compare_numbers(((const DebugRoutine *)a)->start.offset,
                           ((const DebugRoutine *)b)->start.offset);
}

static int by_place(const void *a, const void *b) {
    return compare_numbers(((const Row *)a)->start.place, ((const Row *)b)->start.place);
}

static int by_address(const void *a, const void *b) {
    return compare_numbers(((const Global *)a)->variable->address.offset,
                           ((const Global *)b)->variable->address.offset);
}

const Row *atlas_row_at(const Atlas *atlas, uint64_t place) {
    const Row *rows = atlas->rows.items;
    size_t count = COUNT_WHILE(i, atlas->rows.count, rows[i].start.place <= place);
    return count && place - rows[count - 1].start.place < rows[count - 1].count ? &rows[count - 1]
                                                                                : NULL;
}

const DebugRoutine *atlas_routine_at(const Atlas *atlas, uint64_t address) {
    const DebugRoutine *all = atlas->debug.routines.items;
    size_t count = COUNT_WHILE(i, atlas->debug.routines.count, all[i].start.offset <= address);
    return count && address - all[count - 1].start.offset < all[count - 1].size ? &all[count - 1]
                                                                                : NULL;
}

const Global *atlas_static_before(const Atlas *atlas, uint64_t address) {
    const Global *all = atlas->statics.items;
    size_t count = COUNT_WHILE(i, atlas->statics.count, all[i].variable->address.offset <= address);
    return count ? &all[count - 1] : NULL;
}

// Debug data has only the last part of a Rust path.
const Routines *atlas_routines_named(const Atlas *atlas, Text name) {
    const char *colon = memrchr(name.start, ':', name.length);
    return map_get(&atlas->functions,
                   colon ? text_between(colon + 1, name.start + name.length) : name);
}

const DebugRoutine *atlas_routine_named(const Atlas *atlas, Text name) {
    const Routines *routines = atlas_routines_named(atlas, name);
    return routines ? routines->items[0] : NULL;
}

const char *type_keyword(DebugTypeKind kind) {
    return kind == DEBUG_STRUCT  ? "struct "
           : kind == DEBUG_UNION ? "union "
           : kind == DEBUG_ENUM  ? "enum "
                                 : "";
}

bool counts_cells(const DebugUnit *unit) {
    return unit && ends_with_any_case(unit->path, ".ssl");
}

// ---- Paths

// How many of their last parts agree.
static size_t shared_parts(const char *a, const char *b) {
    size_t count = 0;
    for (size_t i = strlen(a), j = strlen(b);; i--, j--) {
        count += (!i || a[i - 1] == '/') && (!j || b[j - 1] == '/');
        if (!i || !j || a[i - 1] != b[j - 1])
            return count;
    }
}

const char *atlas_find_path(const Atlas *atlas, const char *path) {
    const char *best = map_get(&atlas->paths, text_of(path));
    size_t most = best ? SIZE_MAX : 0;
    for (size_t i = 0; i < atlas->paths.capacity; i++) {
        const char *known = atlas->paths.entries[i].value;
        if (known && shared_parts(known, path) > most) {
            most = shared_parts(known, path);
            best = known;
        }
    }
    return best;
}

// ---- Rows

// Start-up code and the library are not the user's source.
static void add_row(Atlas *atlas, Row row) {
    const char *path = row.line.path;
    if (!path || ends_with_any_case(path, ".isa"))
        return;
    if (!map_get(&atlas->paths, text_of(path)))
        map_put(atlas->arena, &atlas->paths, text_of(path), path);
    row.line.path = map_get(&atlas->paths, text_of(path));
    PUSH(atlas->arena, atlas->rows, row);
}

static void add_source_line(Atlas *atlas, const SourceLine *line) {
    const DebugRoutine *routine = atlas_routine_at(atlas, line->address);
    if (line->memory != atlas->machine->code->cells.index || (routine && !routine->function))
        return;
    bool is_first = routine && routine->start.offset == line->address;
    Location at = sources_locate(
        atlas->sources, is_first && !line->span.offset ? routine->function->span : line->span);
    uint64_t place =
        line->bank_shift ? (uint32_t)(line->address + line->bank_shift) : line->address;
    add_row(atlas, (Row){{line->address, place},
                         line->count,
                         {at.source ? at.source->path : NULL, at.line},
                         line->is_bytecode});
}

// Compiled code that has no source of its own goes with that before it.
static void join_rows(Atlas *atlas) {
    if (!atlas->rows.count)
        return;
    qsort(atlas->rows.items, atlas->rows.count, sizeof(Row), by_place);
    Row *kept = atlas->rows.items;
    for (size_t i = 1; i <= atlas->rows.count; i++) {
        const Row *row = i < atlas->rows.count ? &atlas->rows.items[i] : NULL;
        const DebugRoutine *routine = atlas_routine_at(atlas, kept->start.address);
        uint64_t end = routine ? routine->start.offset + routine->size : 0;
        if (routine && routine->function)
            kept->count = MIN(end, row ? row->start.place : end) - kept->start.place;
        if (!row)
            break;
        bool starts_part =
            routine && (row->start.address == end ||
                        row->start.address == routine->start.offset + routine->body_start);
        if (!starts_part && row->line.path == kept->line.path &&
            row->line.number == kept->line.number &&
            row->start.place == kept->start.place + kept->count)
            kept->count += row->count;
        else
            *++kept = *row;
    }
    atlas->rows.count = (size_t)(kept + 1 - atlas->rows.items);
}

static void add_rows(Atlas *atlas) {
    EACH (line, atlas->program->lines)
        add_source_line(atlas, line);
    EACH (range, atlas->locator.lines)
        if (range->path)
            add_row(atlas, (Row){{range->start.address, range->start.address},
                                 range->count,
                                 {range->path, range->number}});
    join_rows(atlas);
}

// ---- Names

typedef struct {
    Atlas *atlas;
    Arena *scratch;
    Map seen;
    VEC(const DebugType *) pending;
} TypeWalk;

static void meet_type(TypeWalk *walk, const DebugType *type) {
    if (!type || map_get_pointer(&walk->seen, type))
        return;
    map_put_pointer(walk->scratch, &walk->seen, type, type);
    PUSH(walk->scratch, walk->pending, type);
}

static void meet_scope(TypeWalk *walk, const DebugScope *scope) {
    EACH (variable, scope->variables)
        meet_type(walk, (*variable)->type);
    EACH (inner, scope->scopes)
        meet_scope(walk, *inner);
}

static void name_type(TypeWalk *walk, const DebugType *type) {
    Atlas *atlas = walk->atlas;
    const char *keyword = type_keyword(type->kind);
    if (*type->name && !type->is_incomplete)
        map_put(atlas->arena, &atlas->types, text_of(text_join(atlas->arena, keyword, type->name)),
                type);
    meet_type(walk, type->inner);
    EACH (member, type->members) {
        meet_type(walk, member->type);
        if (type->kind == DEBUG_ENUM)
            map_put(atlas->arena, &atlas->enumerators, text_of(member->name),
                    CLONE(atlas->arena, Enumerator, type, member->value));
    }
}

static void add_names(Atlas *atlas) {
    TypeWalk walk = {atlas, arena_child(atlas->arena)};
    EACH (unit, atlas->debug.units) {
        EACH (item, (*unit)->variables) {
            Text name = text_of((*item)->name);
            meet_type(&walk, (*item)->type);
            if (!map_get(&atlas->globals, name) || ((*item)->is_public && (*item)->residence))
                map_put(atlas->arena, &atlas->globals, name,
                        CLONE(atlas->arena, Global, *item, *unit));
            if ((*item)->residence == DEBUG_IN_DATA && name.length)
                PUSH(atlas->arena, atlas->statics, (Global){*item, *unit});
        }
        EACH (function, (*unit)->functions) {
            meet_type(&walk, (*function)->result);
            meet_scope(&walk, &(*function)->scope);
        }
    }
    while (walk.pending.count)
        name_type(&walk, walk.pending.items[--walk.pending.count]);
    arena_free(walk.scratch);
    if (atlas->statics.count)
        qsort(atlas->statics.items, atlas->statics.count, sizeof(Global), by_address);
}

// Each instance of a generic Rust function goes by that function's name.
static void add_functions(Atlas *atlas) {
    EACH (routine, atlas->debug.routines) {
        if (!routine->function)
            continue;
        Text name = {routine->function->name, strcspn(routine->function->name, "<")};
        Routines *alike = map_get(&atlas->functions, name);
        if (!alike)
            map_put(atlas->arena, &atlas->functions, name, alike = NEW(atlas->arena, Routines));
        PUSH(atlas->arena, *alike, routine);
    }
}

// A file does not say how wide its pointers are, nor how bytes lie in cells.
static void measure_words(Atlas *atlas) {
    const Convention *convention = atlas->machine->convention;
    DebugData *debug = &atlas->debug;
    if (!debug->units.count)
        return;
    ByteLayout layout =
        convention ? codegen_byte_layout(atlas->arena, atlas->machine) : (ByteLayout){32};
    atlas->byte_shift = layout.shift;
    debug->address_bits =
        convention && counts_cells(debug->units.items[0]) ? layout.word_bits : layout.pointer_bits;
}

Atlas atlas_new(Arena *arena, Sources *sources, const Machine *machine, const Program *program) {
    Atlas atlas = {arena, machine, program, sources, locator_new(arena, program)};
    debug_join(arena, &atlas.debug, &program->debug);
    EACH (executable, program->executables)
        elf_read_debug_data(arena, executable, program, &atlas.debug);
    if (atlas.debug.routines.count)
        qsort(atlas.debug.routines.items, atlas.debug.routines.count, sizeof(DebugRoutine),
              by_start);
    measure_words(&atlas);
    add_rows(&atlas);
    add_names(&atlas);
    add_functions(&atlas);
    return atlas;
}
