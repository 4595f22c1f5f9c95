// What the parts of `ssa_pack_bytes` share.
#pragma once

#include "ir/cells/cells.h"
#include "ir/ssa/edit.h"

enum { MOST_ADDENDS = 4, MOST_BYTES_IN_A_CELL = 4 };

// Where an access starts: at the object's address, plus the addends, plus the offset.
typedef struct {
    SsaValue *object; // a symbol's or a slot's address, whose own offset does not count; or NULL
    SsaValue *addends[MOST_ADDENDS];
    int addend_count;
    int64_t offset;
    int lane;         // the byte's number in its cell; -1 if only the running program knows it
    bool is_indexed;  // each addend scales an index by whole cells, and their sum cannot wrap
    bool owns_a_cell; // it ends with the object, so the rest of its last cell is padding
} Place;

typedef struct {
    SsaModule *module;
    const Traits *traits;
    Packing packing;
    int pointer_bits, bytes;                    // in a cell
    SsaSymbol *movers[2][MOST_BYTES_IN_A_CELL]; // to load and to store so many; made on first need
    const SsaValue *misfit;

    // Of the function at hand.
    SsaBuilder *b;
    Place **places;      // by value
    bool *is_pointed_at; // by slot
} Packer;

static inline bool is_code(const SsaSymbol *symbol) {
    return symbol->function || symbol->is_foreign_code;
}

static inline uint64_t cells_holding(const Packer *p, uint64_t bytes) {
    return (bytes + (uint64_t)p->bytes - 1) >> p->packing.shift;
}

static inline uint64_t alignment_in_cells(const Packer *p, uint64_t alignment) {
    return MAX(alignment >> p->packing.shift, 1);
}

// jump.c
void adapt_jumps(Packer *p);

// unnamed.c: leaves no variadic function or call.
void pass_unnamed_by_address(SsaModule *module);

// place.c
void find_cell_places(Packer *p, Arena *arena);
int64_t factor_of(const SsaValue *value); // 1 unless it is an index times a constant

// pointer.c
SsaValue *cell_of_pointer(Packer *p, SsaValue *pointer);
SsaValue *pointer_to_cell(Packer *p, SsaValue *cell);
SsaValue *cell_of_object(Packer *p, const SsaValue *address);
SsaValue *with_pointers(Packer *p, SsaValue *operand); // a pointer for an address; else itself

// access.c
void pack_access(Packer *p, SsaValue *value);

// data.c. The first moves the addresses that no image can hold to the module's initializer.
void store_pointers_at_start(Packer *p);
void pack_data(Packer *p, SsaData *data);
