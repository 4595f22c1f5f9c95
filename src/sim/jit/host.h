// What a host provides to the translator: four writers of machine code.
#pragma once

#include "sim/jit/block.h"
#include "sim/jit/place.h"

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
    int8_t *host_registers; // for each of the machine's registers; NO_REGISTER if it is no pin
    JumpCache *jumps;
    unsigned alignment_bits;          // at most 3
    const void *enter, *leave, *miss; // within the gateway; `miss` leaves for a computed address
} Linkage;

static inline int pin_of(const Linkage *linkage, Slot slot) {
    return (size_t)slot < linkage->machine->registers.count ? linkage->host_registers[slot]
                                                            : NO_REGISTER;
}

// Where a slot's value is between blocks.
static inline Place home_of(const Linkage *linkage, Slot slot) {
    int pin = pin_of(linkage, slot);
    return pin == NO_REGISTER ? in_slot(slot) : in_register(pin);
}

typedef struct {
    int64_t site, budget;
} Departure;

// Each exit takes its steps off the budget, and leaves if that makes it negative.
typedef Departure EnterFunction(const void *code, int64_t budget);

typedef void BlockWriter(Writer *out, Arena *scratch, const char *origin, const Linkage *linkage,
                         Block *block);
typedef void DraftWriter(Writer *out, const char *origin, const Linkage *linkage, Draft *draft);

// Each writer fills an empty `out` with code that is to run at `origin`.
typedef struct {
    int pin_count;
    const int *pin_registers;
    // Writes the code that enters and leaves, and notes its addresses.
    void (*write_gateway)(Writer *out, const char *origin, Linkage *linkage);
    // Each exit to another block gets a link, which leads nowhere, and whose place it notes.
    BlockWriter *write_block;
    DraftWriter *write_draft;
    // Writes a link to put over another. Without a `target`, its exit leaves translated code.
    void (*write_link)(Writer *out, const char *origin, const void *target);
} Host;

extern const Host x64_host;
