#include "base/map.h"

// FNV-1a
static uint32_t hash_text(Text text) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.start[i]) * 16777619U;
    return hash;
}

// An address is kept as a text that starts there, of a length that no other has.
static const size_t ADDRESS_LENGTH = SIZE_MAX;

static MapEntry *find_address(const Map *map, const void *address) {
    for (size_t i = (size_t)((uint64_t)(uintptr_t)address * 0x9E3779B97F4A7C15U >> 32);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (entry->key.start == address || !entry->value)
            return entry;
    }
}

static MapEntry *find_text(const Map *map, Text key) {
    for (size_t i = hash_text(key);; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->value || text_equal(entry->key, key))
            return entry;
    }
}

static MapEntry *find_slot(const Map *map, Text key) {
    return key.length == ADDRESS_LENGTH ? find_address(map, key.start) : find_text(map, key);
}

void *map_get(const Map *map, Text key) {
    return map->count ? find_text(map, key)->value : NULL;
}

void *map_get_pointer(const Map *map, const void *key) {
    return map->count ? find_address(map, key)->value : NULL;
}

void map_expect(Arena *arena, Map *map, size_t count) {
    map->capacity = (size_t)1 << bits_needed(count * 3 / 2 + 8);
    map->entries = NEW_ARRAY(arena, MapEntry, map->capacity);
    arena_will_fill(map->entries, map->capacity * sizeof *map->entries);
}

static void enlarge(Arena *arena, Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? old.capacity * 4 : 16;
    map->entries = NEW_ARRAY(arena, MapEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find_slot(map, old.entries[i].key) = old.entries[i];
}

void map_put(Arena *arena, Map *map, Text key, const void *value) {
    if (map->count * 3 >= map->capacity * 2)
        enlarge(arena, map);
    MapEntry *entry = find_slot(map, key);
    map->count += !entry->value;
    *entry = (MapEntry){key, (void *)value};
}

void map_put_pointer(Arena *arena, Map *map, const void *key, const void *value) {
    map_put(arena, map, (Text){key, ADDRESS_LENGTH}, value);
}

void map_suggest(const Map *map, Suggestion *suggestion) {
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].value)
            suggestion_offer(suggestion, map->entries[i].key);
}
