// Follows each register from its reads back to its writes, so the work is in
// proportion to the lives themselves. Where very many are very long, that would grow with the
// square of the routine's size; so past a budget, a long life is taken to have no gaps.
#include "codegen/allocate/liveness.h"

#include <stdlib.h>

enum { VISITS_PER_POSITION = 24, FREE_VISITS = 64, LEAST_BUDGET = 1 << 20 };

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
    const Routine *routine;
    Liveness liveness;
    Marks *marks;
    Predecessors from;
    Touches *touches;  // as `lives`
    uint64_t *pending; // a bit for each block whose predecessors are still to be visited
    int pending_count, last_pending_word;
    int64_t budget;  // of visits
    Range *circuits; // by block: the positions that control can return to it from, or NULL
    Ranges found;    // in no order
} Tracker;

static void note_touch(Tracker *t, int64_t number, Touch touch) {
    Life *life = &t->liveness.lives[number];
    *(touch.writes ? &life->write_weight : &life->read_weight) +=
        touch.block->weight + t->routine->bulk;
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
static void need_until(Tracker *t, Reg reg, int block, int end) {
    Marks *marks = &t->marks[block];
    bool is_written = marks->written_stamp == reg;
    add_found(t, (Range){is_written ? marks->last_write : t->liveness.block_starts[block], end});
    if (!is_written && marks->live_in_stamp != reg) {
        marks->live_in_stamp = reg;
        t->pending[block / 64] |= (uint64_t)1 << block % 64;
        t->pending_count++;
        t->last_pending_word = MAX(t->last_pending_word, block / 64);
    }
}

// The last first, so that most ranges join the one found before.
static int take_pending(Tracker *t) {
    while (!t->pending[t->last_pending_word])
        t->last_pending_word--;
    int bit = bits_needed(t->pending[t->last_pending_word]) - 1;
    t->pending[t->last_pending_word] &= ~((uint64_t)1 << bit);
    t->pending_count--;
    return t->last_pending_word * 64 + bit;
}

// Joins the stretches that backward edges span.
static Range *find_circuits(const Tracker *t) {
    const Blocks *blocks = &t->routine->blocks;
    const int *starts = t->liveness.block_starts;
    Range *circuits = NEW_ARRAY(t->arena, Range, blocks->count);
    for (int first = 0, last = 0, i = 0; i < (int)blocks->count; i++) {
        last = MAX(last, i);
        EACH (from, blocks->items[i]->predecessors)
            last = MAX(last, (*from)->index);
        for (; last == i && first <= last; first++)
            circuits[first] = (Range){first && circuits[first - 1].to == starts[last + 1]
                                          ? circuits[first - 1].from
                                          : starts[first],
                                      starts[last + 1]};
    }
    return circuits;
}

// Gives false if it ran out of visits.
static bool follow_back(Tracker *t, Reg reg) {
    for (int visits = 0; t->pending_count;) {
        int block = take_pending(t);
        for (int i = t->from.starts[block + 1]; i-- > t->from.starts[block];) {
            if (visits++ > FREE_VISITS && t->budget-- < 0) {
                while (t->pending_count)
                    take_pending(t);
                return false;
            }
            int from = t->from.sources[i];
            if (t->marks[from].live_out_stamp != reg)
                need_until(t, reg, from, t->liveness.block_starts[from + 1]);
            t->marks[from].live_out_stamp = reg;
        }
    }
    return true;
}

static int by_start(const void *a, const void *b) {
    return ((const Range *)a)->from - ((const Range *)b)->from;
}

static Ranges track(Tracker *t, Reg reg, const Touches *touches) {
    t->found.count = 0;
    t->last_pending_word = 0;
    EACH (touch, *touches) {
        if (!touch->writes) {
            need_until(t, reg, touch->block->index, touch->position + 1);
            continue;
        }
        t->marks[touch->block->index].written_stamp = reg;
        t->marks[touch->block->index].last_write = touch->position;
        add_found(t, (Range){touch->position, (touch->position | 1) + 1});
    }
    if (!follow_back(t, reg)) {
        t->circuits = t->circuits ? t->circuits : find_circuits(t);
        t->found.count = 0;
        add_found(t, (Range){t->circuits[touches->items[0].block->index].from,
                             t->circuits[LAST(*touches).block->index].to});
    }
    if (t->found.count > 1)
        qsort(t->found.items, t->found.count, sizeof(Range), by_start);
    Ranges ranges = {0};
    EACH (range, t->found)
        ranges_append(t->arena, &ranges, *range);
    return ranges;
}

static Liveness follow(Arena *arena, const Routine *routine, int count,
                       void (*note)(Tracker *, const Block *, const Step *)) {
    Tracker t = {arena,
                 routine,
                 {NEW_ARRAY(arena, Life, count), NEW_ARRAY(arena, int, routine->blocks.count + 1)},
                 NEW_ARRAY(arena, Marks, routine->blocks.count),
                 predecessors_of(arena, routine),
                 NEW_ARRAY(arena, Touches, count),
                 NEW_ARRAY(arena, uint64_t, routine->blocks.count / 64 + 1)};
    EACH (item, routine->blocks) {
        const Block *block = *item;
        int *start = &t.liveness.block_starts[block->index];
        start[1] = start[0] + 2 * ((int)block->steps.count + 1);
        EACH (step, block->steps)
            note(&t, block, step);
    }
    t.budget = LEAST_BUDGET +
               (int64_t)VISITS_PER_POSITION * t.liveness.block_starts[routine->blocks.count];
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
