// Provisions: symbols that a program gets if it uses them and does not define them.
// Each section has four, such as `__data_start`, and a description may add others.
#pragma once

#include "isa/machine.h"

typedef enum { BOUND_START, BOUND_END, BOUND_SIZE, BOUND_LOAD, BOUND_NONE } Bound;

extern const char *const bound_names[BOUND_NONE];

struct Provision {
    const char *name;
    Bound bound;
    Text first, last; // the sections that it is a bound of
    int64_t offset;
    const Convention *heap_of; // not NULL: without such sections, it bounds that one's heap
};

static inline bool provision_is_number(const Provision *provision) {
    return provision->bound == BOUND_NONE;
}

// Where a section has been put.
typedef struct {
    const char *name;
    const SectionRule *rule; // NULL if it was moved away from its rule's other sections
    int memory, load_memory;
    uint64_t start, end, load;
} SectionBounds;

// Whether `name` is that of a provision; if so, its sections may still not exist.
bool provision_find(const Machine *machine, const char *name, Provision *provision);

// What is left of the convention's `globals` above the sections that lie there.
SectionBounds heap_bounds(const Convention *convention, const SectionBounds *sections,
                          size_t count);

bool provision_names(const Provision *provision, const char *section);

// `sections` are in the order of their placing. False if the provision's are not among them.
bool provision_value(const Provision *provision, const SectionBounds *sections, size_t count,
                     uint64_t *value, int *memory);
