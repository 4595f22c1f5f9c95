#include "codegen/allocate/ranges.h"

#include <string.h>

#include "base/bits.h"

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

static Ranges merged(Arena *arena, const Ranges *a, const Ranges *b) {
    Ranges all = {0};
    RESERVE(arena, all, a->count + b->count);
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        bool is_from_a = j == b->count || (i < a->count && a->items[i].from < b->items[j].from);
        ranges_append(arena, &all, is_from_a ? a->items[i++] : b->items[j++]);
    }
    return all;
}

void ranges_add(Arena *arena, Ranges *to, const Ranges *more) {
    enum { FEW = 32 }; // moving the rest for each of these is quicker than a merge
    if (more->count > FEW && more->count * FEW > to->count) {
        *to = merged(arena, to, more);
        return;
    }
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
