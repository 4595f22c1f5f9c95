// The inside of a simulator, which its parts share.
#pragma once

#include <signal.h>

#include "sim/calls.h"
#include "sim/console.h"
#include "sim/decoded.h"
#include "sim/probe.h"

enum { HISTORY_LENGTH = 8 };

typedef struct Check Check;
typedef struct Jit Jit;
typedef struct Log Log;
typedef struct Profile Profile;
typedef struct Snapshots Snapshots;
typedef struct Step Step;

// An instruction that has paused in a wait.
typedef struct {
    Decoded *decoded; // NULL: there is none
    Op *op;
    uint64_t pc;
    bool is_caught; // `op` is in a `catch`
} Suspension;

typedef struct {
    AddressMap code;
    uint64_t first_step;   // of the run, which no trap holds up
    const Storage *stored; // NULL: no store was trapped in this run
    uint64_t stored_index;
    LoadWatcher *load_watcher; // may be NULL
    void *context;
    bool watches_stores; // that watcher is told of them too
} Traps;

struct Sim {
    Arena *arena;
    const Machine *machine;
    const Program *program;
    Slot pc;

    State state;
    Terminal terminal;
    Fetcher fetcher;
    DecodedCache decoded;
    Routine **catchers; // for each of the machine's catches
    Jit *jit;           // NULL: all is interpreted
    Writer *trace;
    Log *log;
    Check *check;
    Profile *profile;
    Step *step; // the one being recorded
    Traps traps;
    Calls calls;
    Snapshots *snapshots;

    uint64_t steps, events; // the steps that were not events were instructions
    uint64_t *cycles;       // the slot of the machine's clock
    // A ring of the latest steps, as far back as they are known.
    const Decoded *history[HISTORY_LENGTH];
    uint64_t history_count;

    bool is_running;
    Stop stop;
    uint64_t stored_status; // that the program left in memory when it halted
    const IrFault *caught;  // the latest that the machine dealt with itself
    Suspension suspension;
    volatile sig_atomic_t is_stop_requested;
};

static inline void remember_step(Sim *sim, const Decoded *decoded) {
    sim->history[sim->history_count++ % HISTORY_LENGTH] = decoded;
}

// The instruction under way, if there is one, is still completed.
static inline void pause_run(Sim *sim, StopReason reason) {
    sim->is_running = false;
    sim->stop = (Stop){reason, sim->state.slots[sim->pc]};
}

static inline void store_cell(Sim *sim, Storage *storage, uint64_t index, uint64_t value) {
    cells_set(&storage->cells, index, value);
    note_page(storage, index);
    if (storage->marks && storage->marks[index] & MARKS_THAT_TRAP)
        note_marked_store(sim, storage, index);
}
