#include "sim/address_map.h"

enum { FIRST_CAPACITY = 64 };

// The bits that are mostly zero go to the top, so that aligned addresses fill their leaves.
static uint64_t key_of(const AddressMap *map, uint64_t address) {
    return address >> map->alignment_bits | address << (-map->alignment_bits & 63);
}

static AddressEntry *find_entry(const AddressMap *map, uint64_t group) {
    size_t mask = map->capacity - 1, i = group * 0x9E3779B97F4A7C15U >> 32 & mask;
    while (map->entries[i].leaf && map->entries[i].group != group)
        i = (i + 1) & mask;
    return &map->entries[i];
}

void *address_map_get(const AddressMap *map, uint64_t address) {
    uint64_t key = key_of(map, address);
    void **leaf = map->count ? find_entry(map, key / LEAF_ADDRESSES)->leaf : NULL;
    return leaf ? leaf[key % LEAF_ADDRESSES] : NULL;
}

static void enlarge(Arena *arena, AddressMap *map) {
    AddressMap old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entry_arena = arena_child(arena);
    map->entries = NEW_ARRAY(map->entry_arena, AddressEntry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].leaf)
            *find_entry(map, old.entries[i].group) = old.entries[i];
    if (old.entry_arena)
        arena_free(old.entry_arena);
}

static AddressEntry add_entry(Arena *arena, AddressMap *map, uint64_t group) {
    if (4 * map->count >= 3 * map->capacity)
        enlarge(arena, map);
    AddressEntry *entry = find_entry(map, group);
    if (!entry->leaf) {
        *entry = (AddressEntry){group, NEW_ARRAY(arena, void *, LEAF_ADDRESSES)};
        map->count++;
    }
    return *entry;
}

void **address_map_place(Arena *arena, AddressMap *map, uint64_t address) {
    uint64_t key = key_of(map, address);
    if (!map->latest.leaf || map->latest.group != key / LEAF_ADDRESSES)
        map->latest = add_entry(arena, map, key / LEAF_ADDRESSES);
    return &map->latest.leaf[key % LEAF_ADDRESSES];
}
