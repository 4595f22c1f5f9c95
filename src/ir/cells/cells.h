// C counts bytes of 8 bits. This puts them into the cells of a machine that counts something else.
#pragma once

#include "ir/ssa.h"
#include "ir/traits.h"

// A pointer is a cell's address times the bytes in a cell, plus the byte's number, which counts
// from the cell's low end. A pointer to a function is its address, unchanged.
typedef struct {
    int cell_bits, address_bits; // the machine's
    int shift;                   // a cell holds 2 to this power bytes, and no more than a pointer
    uint64_t first, end;         // the cells that data and the stack can take
} Packing;

// As runtime/include/machine/setjmp.h has it. The last pointer's worth is not the back end's.
static inline int jmp_buf_bytes(int pointer_bits) {
    return pointer_bits == 32 ? 320 : 80;
}

// Turns a module of bytes, whose aliases are resolved, into one of the machine's cells. Gives a
// volatile access to a number that is not aligned as the access says; or NULL.
const SsaValue *ssa_pack_bytes(SsaModule *module, const Traits *traits, Packing packing);

// Makes accesses of the calls to `__corewright_load_cell` and `__corewright_store_cell`.
void ssa_lower_cell_calls(SsaModule *module);
