// Decoded instructions, kept by address, and forgotten when their cells change.
#pragma once

#include "sim/address_map.h"
#include "sim/sharing.h"

enum { WARM_RUNS = 60 }; // interpreting so often costs about as much as translating

typedef struct CodeSite CodeSite;
typedef struct Stretch Stretch;

typedef struct Decoded Decoded;
typedef VEC(CellCheck) Checks;

// What few instructions need.
typedef struct {
    Checks checks;
    bool has_premises;
    uint8_t wrong_guesses; // of the translator, about the pages that it uses
    Decoded *variant;      // what was at this address before, if that may come back
    CodeSite *site;        // where a profile counts it
    Stretch *stretch;      // that starts here
} Details;

// An instruction, or else the event or fault that takes its place. A large program has many.
struct Decoded {
    uint64_t address, next;
    Routine *routine;
    Decoded *followers[2]; // what ran next the last time: in sequence, and after a jump
    uint32_t details;      // their number; 0: none
    int16_t chill;         // how many more runs it takes to be worth a block or a stretch
    bool is_plain : 1;     // it has no checks, and is none of the next three
    bool is_event : 1;     // it takes a step, but is not counted as an instruction
    bool is_trap : 1;      // a run stops before it
    bool is_stale : 1;     // it must not be started again
    bool is_outlived : 1;  // so are all its earlier variants
    bool is_translated : 1, starts_block : 1; // or likewise of a stretch
    bool needs_block : 1;                     // no draft can start with it
    uint8_t extent;                           // of the cells that it depends on
};

typedef struct {
    Arena *arena, *scratch;
    AddressMap by_address;
    VEC(Details) details; // the first are empty
    Sharing sharing;
    AddressMap watchers;     // by the marks of their cells, where an address does not tell those
    Decoded nothing;         // the follower of one that has had none
    size_t size, capacity;   // in bytes
    size_t cells, new_cells; // that have been decoded, and of those, for the first time
    size_t scratch_uses;
    Slot kept_constants; // those that were there before the first instruction
    int16_t first_chill;
    uint64_t era; // counts the times that all stretches were dropped
    // For the translator, or without one for the stretches, to act on and clear.
    bool has_stale_translation; // a translated instruction has become stale
    bool has_code_in_data;      // a cell with MARK_DATA has become code
} DecodedCache;

static inline const Details *details_of(const DecodedCache *cache, const Decoded *decoded) {
    return &cache->details.items[decoded->details];
}

// Starts an empty cache, freeing all that was decoded.
void decoded_reset(Sim *sim);
bool decoded_is_full(const Sim *sim);

// Makes room in a full cache. Returns false if it is better reset.
bool decoded_enlarge(Sim *sim);

// Adds them if there are none. They move when another instruction gets some.
Details *decoded_details(Sim *sim, Decoded *decoded);

void decoded_make_stale(Sim *sim, Decoded *decoded);

// Whether its cells are still at its address.
bool decoded_is_current(Sim *sim, const Decoded *decoded);

// What is at `address` now. The first gives NULL if that is yet to be decoded.
Decoded *decoded_find(Sim *sim, uint64_t address);
Decoded *decoded_at(Sim *sim, uint64_t address);

// Likewise, and makes it a follower of `before`. NULL if the cache is full.
Decoded *decoded_after(Sim *sim, Decoded *before, uint64_t address);

// decode.c. Fills in what follows from the cells at its address. With `is_crowded`, that has had so
// many premises that the cells are better fetched each time.
void decode_into(Sim *sim, Decoded *decoded, bool is_crowded);

// watch.c. Sees to it that a store to the cell makes the instruction stale.
void watch_cell(Sim *sim, Decoded *decoded, const CodeCell *cell);

// Likewise for cells that lie at their addresses, by their marks. False if one is volatile.
bool watch_run(Sim *sim, uint8_t *marks, int count);

// Whether these cells hold no code, so that stores need no look at their marks. Should they come to
// hold some, `has_code_in_data` says so.
bool claim_as_data(const Storage *storage, uint64_t index, int count);

// To be called after a store to a cell that has one of MARKS_THAT_TRAP.
void note_marked_store(Sim *sim, Storage *storage, uint64_t index);
