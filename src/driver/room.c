#include "driver/room.h"

#include <inttypes.h>

#include "isa/convention.h"
#include "isa/provision.h"

typedef VEC(SectionBounds) Stretches;

static Stretches stretches_of(const Compilation *c, const Object *object) {
    int memory = c->machine->convention->memory->cells.index;
    Stretches all = {0};
    EACH (section, object->sections)
        EACH (extent, section->extents)
            if (section->memory == memory)
                PUSH(c->arena, all,
                     (SectionBounds){section->name, NULL, memory, memory, extent->address,
                                     extent->address + extent->count, extent->address});
    return all;
}

// How far the stretch that lies across `limit`, and those right behind it, reach beyond it.
static uint64_t excess_over(const Stretches *all, uint64_t limit) {
    enum { WIDEST_PADDING = 64 };
    uint64_t end = limit;
    EACH (stretch, *all)
        if (stretch->start < end + (end > limit ? WIDEST_PADDING : 0) && stretch->end > end)
            end = stretch->end;
    return end - limit;
}

// The description's own places are within reach, but an option may have moved a section.
static bool check_reach(const Compilation *c, const Stretches *all) {
    uint64_t reach = c->code->pointer_reach;
    EACH (rule, c->machine->sections) {
        uint64_t start = UINT64_MAX;
        EACH (stretch, *all)
            start = strcmp(stretch->name, rule->name) ? start : MIN(start, stretch->start);
        if (!reach || start < reach || start == UINT64_MAX)
            continue;
        diag_error(c->diags, (Span){0},
                   "`%s` starts at 0x%" PRIX64 ", but C's pointers end at 0x%" PRIX64
                   "; give that address in the description, so that they are made to reach it",
                   rule->name, start, reach);
        return false;
    }
    return true;
}

static bool check_limits(const Compilation *c, const Stretches *all) {
    const Convention *convention = c->machine->convention;
    const IrArray *memory = &convention->memory->cells;
    uint64_t limits[] = {convention->last_global + 1, c->code->stack_floor, c->code->pointer_reach};
    static const char *const reasons[] = {"the room for globals ends", "the stack lies",
                                          "C's pointers end"};
    for (size_t i = 0; i < COUNT(limits); i++) {
        uint64_t excess = limits[i] && limits[i] <= memory->count ? excess_over(all, limits[i]) : 0;
        if (!excess)
            continue;
        diag_error(c->diags, (Span){0},
                   "the program does not fit: in `%s` it runs %" PRIu64 " cell%s past 0x%" PRIX64
                   ", where %s",
                   memory->name, excess, plural(excess), limits[i], reasons[i]);
        return false;
    }
    return true;
}

static bool has_room(const void *compilation, const Object *object) {
    Stretches all = stretches_of(compilation, object);
    return check_reach(compilation, &all) && check_limits(compilation, &all);
}

LayoutCheck room_check(const Compilation *c) {
    return (LayoutCheck){c->code ? has_room : NULL, c};
}

void reserve_heap(const Compilation *c, Object *object) {
    const IrArray *memory = &c->machine->convention->memory->cells;
    Stretches all = stretches_of(c, object);
    SectionBounds heap = heap_bounds(c->machine->convention, all.items, all.count);
    if (heap.start == heap.end || excess_over(&all, heap.start + 1))
        return;
    Section section = {heap.name, memory->index, {memory->bits}};
    PUSH(c->arena, section.extents, (Extent){heap.start, heap.end - heap.start, 0, true});
    PUSH(c->arena, object->sections, section);
}
