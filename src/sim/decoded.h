// Decoded instructions, kept by address, and forgotten when their cells change.
#pragma once

#include "sim/address_map.h"
#include "sim/sharing.h"

typedef struct CodeSite CodeSite;

// An instruction, or else the event or fault that takes its place.
typedef struct Decoded Decoded;
struct Decoded {
    uint64_t address, next, cycles;
    Routine routine;
    Decoded *followers[2]; // what ran next the last time: in sequence, and after a jump
    int32_t chill;         // how many more runs it takes to be worth translating
    bool is_event;         // it takes a step, but is not counted as an instruction
    bool is_stale;         // it must not be started again
    bool is_translated, starts_block, has_premises;
    uint8_t check_count;
    const CellCheck *checks;
    Decoded *variant; // what was at this address before, if that may come back
    CodeSite *site;   // where a profile counts it
};

// The first and last of the marks of a decoded instruction's cells.
typedef struct {
    const uint8_t *first, *last;
    Decoded *decoded;
} Watcher;

typedef struct {
    Arena *arena, *scratch;
    AddressMap by_address;
    Sharing sharing;
    VEC(Watcher) watchers;
    size_t size, scratch_uses;
    Slot kept_constants; // those that were there before the first instruction
    int32_t first_chill;
    // For the translator to act on and clear.
    bool has_stale_translation; // a translated instruction has become stale
    bool has_code_in_data;      // a cell with MARK_DATA has become code
} DecodedCache;

// Starts an empty cache, freeing all that was decoded.
void decoded_reset(Sim *sim);
bool decoded_is_full(const Sim *sim);

// Whether its cells are still at its address.
bool decoded_is_current(Sim *sim, const Decoded *decoded);

// What is at `address` now. The first gives NULL if that is yet to be decoded.
Decoded *decoded_find(Sim *sim, uint64_t address);
Decoded *decoded_at(Sim *sim, uint64_t address);

// Likewise, and makes it a follower of `before`. NULL if the cache is full.
Decoded *decoded_after(Sim *sim, Decoded *before, uint64_t address);

// To be called after a store to a cell that has one of MARKS_THAT_TRAP.
void note_marked_store(Sim *sim, Storage *storage, uint64_t index);
