// Follows each register from its reads back to its writes, so the work is in
// proportion to the lives themselves.
#include "codegen/allocate/liveness.h"

#include <stdlib.h>

typedef struct {
    const Block *block;
    int position;
    bool writes;
} Touch;

typedef VEC(Touch) Touches;

// What is known of a block. A stamp is the register that it is true of.
typedef struct {
    Reg written_stamp, live_in_stamp, live_out_stamp;
    int last_write;
} Marks;

typedef struct {
    Arena *arena;
    Liveness liveness;
    Marks *marks;
    Touches *touches; // as `lives`
    VEC(const Block *) pending;
    Ranges found; // in no order
} Tracker;

static void note_touch(Tracker *t, int64_t number, Touch touch) {
    Life *life = &t->liveness.lives[number];
    *(touch.writes ? &life->write_weight : &life->read_weight) += touch.block->weight;
    PUSH(t->arena, t->touches[number], touch);
}

static void note_registers(Tracker *t, const Block *block, const Step *step) {
    int position = position_of(&t->liveness, block, step);
    EACH_OPERAND (i, step->reads)
        if (is_virtual((Reg)step->operands[i]))
            note_touch(t, step->operands[i] - FIRST_VIRTUAL, (Touch){block, position});
    EACH_OPERAND (i, step->writes)
        if (is_virtual((Reg)step->operands[i]))
            note_touch(t, step->operands[i] - FIRST_VIRTUAL,
                       (Touch){block, position + !writes_early(step), true});
}

static void note_home(Tracker *t, const Block *block, const Step *step) {
    bool writes = step->kind == STEP_SPILL;
    if (uses_spill_slot(step))
        note_touch(t, step->operands[1],
                   (Touch){block, position_of(&t->liveness, block, step) + writes, writes});
}

static void add_found(Tracker *t, Range range) {
    if (t->found.count && range.from <= LAST(t->found).to && range.to >= LAST(t->found).from) {
        Range last = t->found.items[--t->found.count];
        range = (Range){MIN(last.from, range.from), MAX(last.to, range.to)};
    }
    PUSH(t->arena, t->found, range);
}

// The value is needed up to `end` of the block, from its last write so far.
static void need_until(Tracker *t, Reg reg, const Block *block, int end) {
    Marks *marks = &t->marks[block->index];
    bool is_written = marks->written_stamp == reg;
    add_found(
        t, (Range){is_written ? marks->last_write : t->liveness.block_starts[block->index], end});
    if (!is_written && marks->live_in_stamp != reg) {
        marks->live_in_stamp = reg;
        PUSH(t->arena, t->pending, block);
    }
}

static int by_start(const void *a, const void *b) {
    return ((const Range *)a)->from - ((const Range *)b)->from;
}

static Ranges track(Tracker *t, Reg reg, const Touches *touches) {
    t->found.count = 0;
    EACH (touch, *touches) {
        if (!touch->writes) {
            need_until(t, reg, touch->block, touch->position + 1);
            continue;
        }
        t->marks[touch->block->index].written_stamp = reg;
        t->marks[touch->block->index].last_write = touch->position;
        add_found(t, (Range){touch->position, (touch->position | 1) + 1});
    }
    while (t->pending.count) {
        const Block *block = t->pending.items[--t->pending.count];
        EACH (item, block->predecessors) {
            int index = (*item)->index;
            if (t->marks[index].live_out_stamp != reg)
                need_until(t, reg, *item, t->liveness.block_starts[index + 1]);
            t->marks[index].live_out_stamp = reg;
        }
    }
    if (t->found.count > 1)
        qsort(t->found.items, t->found.count, sizeof(Range), by_start);
    Ranges ranges = {0};
    ranges_add(t->arena, &ranges, &t->found);
    return ranges;
}

static Liveness follow(Arena *arena, const Routine *routine, int count,
                       void (*note)(Tracker *, const Block *, const Step *)) {
    Tracker t = {arena,
                 {NEW_ARRAY(arena, Life, count), NEW_ARRAY(arena, int, routine->blocks.count + 1)},
                 NEW_ARRAY(arena, Marks, routine->blocks.count),
                 NEW_ARRAY(arena, Touches, count)};
    EACH (item, routine->blocks) {
        const Block *block = *item;
        int *start = &t.liveness.block_starts[block->index];
        start[1] = start[0] + 2 * ((int)block->steps.count + 1);
        EACH (step, block->steps)
            note(&t, block, step);
    }
    for (int i = 0; i < count; i++)
        t.liveness.lives[i].ranges = track(&t, FIRST_VIRTUAL + i, &t.touches[i]);
    return t.liveness;
}

Liveness liveness_of(Arena *arena, const Routine *routine) {
    return follow(arena, routine, routine->register_end - FIRST_VIRTUAL, note_registers);
}

Liveness liveness_of_homes(Arena *arena, const Routine *routine, int home_count) {
    return follow(arena, routine, home_count, note_home);
}

// The index of the first range that ends after `position`.
static size_t first_past(const Ranges *ranges, int position) {
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].to > position)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

bool ranges_hold(const Ranges *ranges, int position) {
    size_t i = first_past(ranges, position);
    return i < ranges->count && ranges->items[i].from <= position;
}

bool ranges_overlap(const Ranges *a, const Ranges *b) {
    if (a->count > b->count)
        return ranges_overlap(b, a);
    EACH (range, *a) {
        size_t i = first_past(b, range->from);
        if (i < b->count && b->items[i].from < range->to)
            return true;
    }
    return false;
}

void ranges_add(Arena *arena, Ranges *to, const Ranges *more) {
    EACH (item, *more) {
        Range range = *item;
        size_t first = first_past(to, range.from - 1), end = first;
        for (; end < to->count && to->items[end].from <= range.to; end++)
            range = (Range){MIN(range.from, to->items[end].from), MAX(range.to, to->items[end].to)};
        RESERVE(arena, *to, 1);
        if (end != first + 1)
            memmove(to->items + first + 1, to->items + end, (to->count - end) * sizeof(Range));
        to->count = to->count + first + 1 - end;
        to->items[first] = range;
    }
}
