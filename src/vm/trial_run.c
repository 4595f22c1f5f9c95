#include "vm/trial_run.h"

#include "sim/sim.h"
#include "vm/guard.h"

enum { TRIAL_STEPS = 25000000 }; // of the host

static int note_request(void *was_asked) {
    *(bool *)was_asked = true;
    return CONSOLE_END;
}

static const void *copy_of(Arena *arena, const Sim *sim, const Memory *memory, size_t cell_bytes) {
    return arena_copy(arena, sim_cells(sim, memory)->data, MEMORY_BYTES * cell_bytes);
}

bool try_program(Arena *arena, Diags *diags, const Abi *abi, const Program *program,
                 TrialRun *trial) {
    bool was_asked = false;
    WatchingHost host = watching_host(arena, abi);
    SimOptions options = {.console = {.read = note_request, .context = &was_asked}};
    Sim *sim = sim_new(arena, diags, host.machine, program, &options);
    if (!sim)
        return false;
    bool has_ended = sim_run(sim, TRIAL_STEPS).reason == STOP_HALT;
    *trial = (TrialRun){copy_of(arena, sim, host.fetches, sizeof *trial->runs),
                        copy_of(arena, sim, host.touches, sizeof *trial->touched),
                        has_ended && !was_asked};
    sim_free(sim);
    return true;
}

bool trial_breaks_guard(Arena *arena, Diags *diags, const Machine *guarding, const Program *program,
                        uint32_t *address) {
    static const SimOptions options = {0};
    Sim *sim = sim_new(arena, diags, guarding, program, &options);
    if (!sim)
        return false;
    Stop stop = sim_run(sim, TRIAL_STEPS);
    sim_free(sim);
    *address = (uint32_t)stop.detail;
    return strcmp(stop_name(stop), GUARD_FAULT) == 0;
}
