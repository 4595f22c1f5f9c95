// Hash tables from addresses to pointers. A zeroed one is empty.
#pragma once

#include "base/arena.h"

enum { LEAF_ADDRESSES = 16 }; // neighbours lie side by side, as they are looked up together

typedef struct {
    uint64_t group;
    void **leaf; // NULL: the entry is free
} AddressEntry;

typedef struct {
    unsigned alignment_bits; // most addresses have so many low zeros; set it only while empty
    Arena *entry_arena;      // which is freed when they are outgrown
    AddressEntry *entries;
    size_t count, capacity;
    AddressEntry latest; // that was given a place
} AddressMap;

// NULL if the address is absent.
void *address_map_get(const AddressMap *map, uint64_t address);

// Where the value for the address is kept, which is NULL if it is new. That place never moves.
void **address_map_place(Arena *arena, AddressMap *map, uint64_t address);

static inline size_t address_map_bytes(const AddressMap *map) {
    return map->count * LEAF_ADDRESSES * sizeof(void *) + map->capacity * sizeof(AddressEntry);
}
