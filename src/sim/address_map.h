// Hash tables from addresses to pointers. A zeroed one is empty.
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t address;
    void *value; // NULL: the entry is free
} AddressEntry;

typedef struct {
    AddressEntry *entries;
    size_t count, capacity;
} AddressMap;

// NULL if the address is absent.
void *address_map_get(const AddressMap *map, uint64_t address);

// Adds or replaces, and returns what was there. `value` is not NULL.
void *address_map_put(Arena *arena, AddressMap *map, uint64_t address, void *value);
