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

// Adds or replaces. `value` is not NULL.
void map_put(Arena *arena, Map *map, Text key, const void *value);

void map_suggest(const Map *map, Suggestion *suggestion);

// FNV-1a, in steps, so that a lexer can hash a word as it reads it.
static const uint32_t HASH_START = 2166136261U;

static inline uint32_t hash_step(uint32_t hash, char c) {
    return (hash ^ (unsigned char)c) * 16777619U;
}

static inline uint32_t hash_text(Text text) {
    uint32_t hash = HASH_START;
    for (size_t i = 0; i < text.length; i++)
        hash = hash_step(hash, text.start[i]);
    return hash;
}
