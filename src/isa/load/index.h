// Lists of items by a key, each in the order in which they were added.
#pragma once

#include "base/map.h"
#include "base/vec.h"

typedef VEC(void *) IndexItems;

typedef struct {
    Map lists;
} Index;

static inline void index_add(Arena *arena, Index *index, Text key, void *item) {
    IndexItems *items = map_get(&index->lists, key);
    if (!items)
        map_put(arena, &index->lists, key, items = NEW(arena, IndexItems));
    PUSH(arena, *items, item);
}

static inline IndexItems index_get(const Index *index, Text key) {
    const IndexItems *items = map_get(&index->lists, key);
    return items ? *items : (IndexItems){0};
}
