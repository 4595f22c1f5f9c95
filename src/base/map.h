// Hash tables from text to pointers. A zeroed one is empty. Keys are not copied.
#pragma once

#include "base/text.h"

typedef struct {
    Text key;
    void *value; // NULL: the slot is free
} MapEntry;

typedef struct {
    MapEntry *entries;
    size_t count, capacity;
} Map;

// NULL if the key is absent.
void *map_get(const Map *map, Text key);

// Gives an empty map room for that many keys.
void map_expect(Arena *arena, Map *map, size_t count);

// Adds or replaces. `value` is not NULL.
void map_put(Arena *arena, Map *map, Text key, const void *value);

void map_suggest(const Map *map, Suggestion *suggestion);

// The same, with an address for a key. A map has keys of one kind.
void *map_get_pointer(const Map *map, const void *key);
void map_put_pointer(Arena *arena, Map *map, const void *key, const void *value);
