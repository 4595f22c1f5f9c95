// What a host provides to the translator: three writers of machine code.
#pragma once

#include "sim/jit/block.h"

enum {
    MAX_PINS = 32,
    CODE_ALIGNMENT = 32,
    JUMP_CACHE_SIZE = 1 << 16, // indexed by the low bits of an address
    COMPUTED_SITE = -1,        // the address to go on at is in the program counter's slot
};

typedef struct {
    uint64_t addresses[JUMP_CACHE_SIZE];
    const void *code[JUMP_CACHE_SIZE];
} JumpCache;

// Instructions start at multiples of 2^`alignment_bits`, so only the first entries are used.
static inline size_t jump_entry(uint64_t address, unsigned alignment_bits) {
    return address % JUMP_CACHE_SIZE >> alignment_bits;
}

// The registers that live in host registers while translated code runs.
typedef struct {
    Slot slots[MAX_PINS];
    int count;
} Pins;

// What all translated code shares. The table lies within a near jump of that code.
typedef struct {
    const Machine *machine;
    const State *state;
    Pins pins;
    JumpCache *jumps;
    unsigned alignment_bits;          // at most 3
    const void *enter, *leave, *miss; // within the gateway; `miss` leaves for a computed address
} Linkage;

typedef struct {
    int64_t site, budget;
} Departure;

// Each exit takes its steps off the budget, and leaves if that makes it negative.
typedef Departure EnterFunction(const void *code, int64_t budget);

// Each writer fills an empty `out` with code that is to run at `origin`.
typedef struct {
    int pin_count;
    // Writes the code that enters and leaves, and notes its addresses.
    void (*write_gateway)(Writer *out, const char *origin, Linkage *linkage);
    // Each exit to another block gets a link, which leads nowhere, and whose place it notes.
    void (*write_block)(Writer *out, Arena *scratch, const char *origin, const Linkage *linkage,
                        Block *block);
    // Writes a link to put over another. Without a `target`, its exit leaves translated code.
    void (*write_link)(Writer *out, const char *origin, const void *target);
} Host;

extern const Host x64_host;
