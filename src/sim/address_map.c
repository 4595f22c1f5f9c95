#include "sim/address_map.h"

enum { FIRST_CAPACITY = 256 };

static AddressEntry *find_entry(const AddressMap *map, uint64_t address) {
    size_t mask = map->capacity - 1, i = address * 0x9E3779B97F4A7C15U >> 32 & mask;
    while (map->entries[i].value && map->entries[i].address != address)
        i = (i + 1) & mask;
    return &map->entries[i];
}

void *address_map_get(const AddressMap *map, uint64_t address) {
    return map->count ? find_entry(map, address)->value : NULL;
}

static void enlarge(Arena *arena, AddressMap *map) {
    AddressMap old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = NEW_ARRAY(arena, AddressEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *find_entry(map, old.entries[i].address) = old.entries[i];
}

void *address_map_put(Arena *arena, AddressMap *map, uint64_t address, void *value) {
    if (4 * map->count >= 3 * map->capacity)
        enlarge(arena, map);
    AddressEntry *entry = find_entry(map, address);
    void *before = entry->value;
    map->count += !before;
    *entry = (AddressEntry){address, value};
    return before;
}
