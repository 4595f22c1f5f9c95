// Addresses as a program sees them, and the cells that they stand for.
#pragma once

#include "debug/debugger.h"

// A memory as some language sees it. Its sizes and pointers count units, which are cells or bytes.
typedef struct {
    const Memory *memory;
    int unit_bits;
    int shift; // a cell holds 2 to this power units
    CellOrder order;
    bool is_physical; // otherwise, addresses in the code memory are mapped as instructions' are
    bool has_bank;    // or else in a bank, which lies so far from its window
    uint32_t bank_shift;
} Space;

typedef struct {
    const Memory *memory;
    uint64_t first, count;
} CellRun;

Space space_of_cells(const Memory *memory);

// For the variables of a unit. With none, cells of the memory that holds data.
Space space_for(const Debugger *d, const DebugUnit *unit);

// Cells of a memory, in the bank of that spot if it has one.
Space space_in_bank(const Memory *memory, Spot spot);

// Of a cell's address.
Spot spot_in(const Debugger *d, Space space, uint64_t address);

// The one cell that holds a unit.
CellRun space_cell(const Debugger *d, Space space, uint64_t address);

static inline uint64_t units_for(Space space, int bits) {
    return (uint64_t)((bits + space.unit_bits - 1) / space.unit_bits);
}

// False if it lies outside the memory. What is beyond 64 bits is dropped.
bool space_read(const Debugger *d, Space space, uint64_t address, uint64_t count, uint64_t *value);
void space_write(const Debugger *d, Space space, uint64_t address, uint64_t count, uint64_t value);
