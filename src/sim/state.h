// A machine's registers and memories. They lie in one mapping, so that translated
// code reaches them from one base, and a page costs nothing until it is touched.
#pragma once

#include "isa/machine.h"
#include "object/program.h"

// An index of `slots`: the registers in their order, then the temporaries of the
// running instruction. Constants have negative slots.
typedef int32_t Slot;

enum { NO_SLOT = -1, MAX_SLOTS = 1 << 22, MAX_CONSTANTS = 1 << 23, RECENT_CONSTANTS = 1021 };

// What is known of a cell in a memory that can hold code.
enum {
    MARK_CODE = 0x80,     // a decoded instruction takes it to be constant
    MARK_MIRRORED = 0x40, // see `mirror_cells`
    MARK_DATA = 0x20,     // translated code stores here without looking at the marks
    MARK_WATCHED = 0x10,  // a debugger is told of stores
    MARK_REWRITES = 0x03, // how often it was stored to while it was code
    MARKS_THAT_TRAP = MARK_CODE | MARK_MIRRORED | MARK_WATCHED,
};

// A cell that is rewritten this often is never again taken to be constant.
enum { VOLATILE_REWRITES = 2 };

enum { PAGE_BYTES = 4096 };

typedef struct {
    const IrArray *array;
    Cells cells;    // which may be held in more bits than the array has
    uint8_t *marks; // one for each cell; NULL if no instruction can come from here
    // So many of the first cells are repeated after the last, which spares
    // translated loads the test for wrapping around. Only a large memory has any.
    int mirror_cells;
    bool is_native; // several cells side by side are a host integer

    // Only for a debugger.
    uint8_t *spare_marks; // what `marks` is, or becomes once a cell is watched
    uint8_t *stored;      // for each page of a large memory: 1 if a store has started there
    int page_shift;
} Storage;

typedef struct {
    uint64_t *slots;
    Slot first_temporary, slot_count, constant_count;
    Slot recent_constants[RECENT_CONSTANTS]; // by their values
    Storage storages[MAX_MEMORIES];
    void *mapping;
    size_t mapping_size;
} State;

// Reserves zeroed pages that are readable and writable. NULL if the host refuses.
void *reserve_pages(size_t size);

// Makes the state at reset. Bit n of `code_memories` says that memory n needs marks, and
// likewise of those that are debugged.
bool state_open(State *state, const Machine *machine, const Program *program,
                uint32_t code_memories, uint32_t debugged_memories);
void state_close(State *state);

Slot state_add_constant(State *state, uint64_t value);

static inline bool is_volatile(uint8_t mark) {
    return (mark & MARK_REWRITES) >= VOLATILE_REWRITES;
}

static inline uint64_t page_count(const Storage *storage) {
    return ((storage->cells.count - 1) >> storage->page_shift) + 1;
}

static inline void note_page(const Storage *storage, uint64_t index) {
    if (storage->stored)
        storage->stored[index >> storage->page_shift] = 1;
}

// How many cells an access of `bits` takes.
static inline int cells_in(const Storage *storage, int bits) {
    return (bits + storage->array->bits - 1) / storage->array->bits;
}

static inline uint64_t address_after(const Storage *storage, uint64_t address) {
    return address + 1 == storage->cells.count ? 0 : address + 1;
}

// Reads a value of several cells, which wrap around at the end.
uint64_t storage_read(const Storage *storage, uint64_t address, int bits);
