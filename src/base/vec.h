// Growable arrays in an arena. A zeroed one is empty. Growing moves the items,
// and must always use the same arena.
#pragma once

#include "base/arena.h"

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

static inline void *vec_enlarge(Arena *arena, void *items, size_t *capacity, size_t needed,
                                size_t item_size) {
    size_t old_capacity = *capacity;
    size_t least = old_capacity ? old_capacity * 2 : 32 / item_size;
    *capacity = needed > least ? needed : least;
    return arena_grow(arena, items, old_capacity * item_size, *capacity * item_size);
}

// Makes room for `extra` more items.
#define RESERVE(arena, vec, extra)                                                                 \
    ((vec).count + (extra) > (vec).capacity                                                        \
         ? (void)((vec).items = vec_enlarge(arena, (vec).items, &(vec).capacity,                   \
                                            (vec).count + (extra), sizeof *(vec).items))           \
         : (void)0)

// The item is evaluated first, so its expression may itself push onto `vec`.
#define PUSH(arena, vec, ...)                                                                      \
    do {                                                                                           \
        __typeof__(*(vec).items) pushed_item = (__VA_ARGS__);                                      \
        RESERVE(arena, vec, 1);                                                                    \
        (vec).items[(vec).count++] = pushed_item;                                                  \
    } while (0)

// Gives a copy of a vector items of its own.
#define UNSHARE(arena, vec)                                                                        \
    ((vec).items =                                                                                 \
         (vec).count ? arena_copy(arena, (vec).items, (vec).count * sizeof *(vec).items) : NULL,   \
     (vec).capacity = (vec).count)

#define LAST(vec) ((vec).items[(vec).count - 1])

// Points `item` at each item in turn. The loop must not grow `vec`.
#define EACH(item, vec)                                                                            \
    for (__typeof__(*(vec).items) *item = (vec).items; item && item < (vec).items + (vec).count;   \
         item++)

typedef VEC(const char *) Strings;
