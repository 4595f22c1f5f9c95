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
} AddressMap;

// NULL if the address is absent.
void *address_map_get(const AddressMap *map, uint64_t address);

// Where the value for the address is kept, which is NULL if it is new. That place never moves.
void **address_map_place(Arena *arena, AddressMap *map, uint64_t address);

// Adds or replaces, and returns what was there. `value` is not NULL.
void *address_map_put(Arena *arena, AddressMap *map, uint64_t address, void *value);

size_t address_map_bytes(const AddressMap *map);
