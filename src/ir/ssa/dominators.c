// Cooper, Harvey and Kennedy's iteration, on blocks in reverse post-order.
#include "ir/ssa/dominators.h"

enum { UNKNOWN = -1 };

// `passed` marks the blocks that earlier predecessors climbed through, all of them under `nearest`.
// So a block with many predecessors climbs through each block once.
static int nearest_dominator(const int *parents, const int *first, const int *end, int *passed,
                             int mark) {
    int nearest = UNKNOWN;
    for (const int *predecessor = first; predecessor < end; predecessor++) {
        int other = *predecessor;
        if (parents[other] == UNKNOWN)
            continue;
        nearest = nearest == UNKNOWN ? other : nearest;
        while (other != nearest && passed[other] != mark) {
            int *later = other > nearest ? &other : &nearest;
            passed[*later] = mark;
            *later = parents[*later];
        }
    }
    return nearest;
}

SsaDominators dominators_of(Arena *arena, int count, const int *starts, const int *sources) {
    int mark = 0;
    SsaDominators d = {NEW_ARRAY(arena, int, count), NEW_ARRAY(arena, int, count),
                       NEW_ARRAY(arena, int, count)};
    for (int i = 1; i < count; i++)
        d.parents[i] = UNKNOWN;
    int *sizes = NEW_ARRAY(arena, int, count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 1; i < count; i++) {
            int parent = nearest_dominator(d.parents, sources + starts[i], sources + starts[i + 1],
                                           d.order, ++mark);
            has_changed |= parent != d.parents[i];
            d.parents[i] = parent;
        }
    }
    for (int i = count - 1; i > 0; i--)
        sizes[d.parents[i]] += ++sizes[i];
    d.order[0] = 0;
    d.end[0] = 1;
    for (int i = 1; i < count; i++) {
        d.order[i] = d.end[d.parents[i]];
        d.end[d.parents[i]] += sizes[i];
        d.end[i] = d.order[i] + 1;
    }
    return d;
}

SsaDominators ssa_dominators(Arena *arena, const SsaFunction *function) {
    int count = (int)function->blocks.count, *starts = NEW_ARRAY(arena, int, count + 1);
    for (int i = 0; i < count; i++)
        starts[i + 1] = starts[i] + (int)function->blocks.items[i]->predecessors.count;
    int *sources = NEW_ARRAY(arena, int, starts[count]), *next = sources;
    EACH (block, function->blocks)
        EACH (from, (*block)->predecessors)
            *next++ = (*from)->index;
    return dominators_of(arena, count, starts, sources);
}
