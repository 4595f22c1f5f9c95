// What a debugger needs of a simulator that was made with `is_debugged`: traps, the calls that are
// open, and snapshots. All of it works in translated code.
#pragma once

#include "sim/sim.h"

// A run stops with STOP_TRAP before the instruction at that address, unless it starts there.
void sim_trap_code(Sim *sim, uint64_t address, bool is_on);
bool sim_traps_code(const Sim *sim, uint64_t address);

// A run stops with STOP_TRAP after an instruction that stores to that cell.
void sim_trap_store(Sim *sim, const Memory *memory, uint64_t address, bool is_on);

// Whether the latest run made such a store, and if so the last.
bool sim_trapped_store(const Sim *sim, const Memory **memory, uint64_t *address);

// Is told of so many cells that an instruction has loaded. True stops the run with STOP_TRAP after
// that instruction.
typedef bool LoadWatcher(void *context, const Memory *memory, uint64_t address, int count);

// While there is a watcher, nothing runs translated. NULL ends that.
void sim_watch_loads(Sim *sim, LoadWatcher *watcher, void *context);

// Instructions, and the events that took their places: what `sim_run` counts.
uint64_t sim_steps(const Sim *sim);

// Whether an instruction has begun, and waits for time to pass or for input.
bool sim_is_waiting(const Sim *sim);

// Gives the address after what is at this one. The last two may be NULL. Cells that are no
// instruction have no form.
uint64_t sim_disassemble(Sim *sim, uint64_t address, Writer *cells, Instruction *instruction);

// Where the cell lies that the program counter sees at `address`. False if it sees none.
bool sim_locate_code(Sim *sim, uint64_t address, int *memory, uint64_t *index);

// ---- calls.c

enum { MAX_OPEN_CALLS_KEPT = 1 << 20 };

typedef struct {
    uint64_t site, return_address; // they are equal for an interrupt
    uint64_t target;
    uint64_t stack_pointer; // before the call; see SimOptions
} OpenCall;

uint64_t sim_call_depth(const Sim *sim);

// The outermost has the number 0.
OpenCall sim_open_call(const Sim *sim, uint64_t number);

// ---- snapshot.c

typedef struct Snapshot Snapshot;

// All of the machine's state; the run can go on, and no instruction is waiting. Snapshots share the
// pages in which they agree.
Snapshot *sim_take_snapshot(Sim *sim);
void sim_restore(Sim *sim, Snapshot *snapshot);
void sim_drop_snapshot(Sim *sim, Snapshot *snapshot);

// What all of them take, and what it took to make the latest.
size_t sim_snapshot_bytes(const Sim *sim);
size_t sim_snapshot_effort(const Sim *sim);
