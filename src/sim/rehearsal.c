#include "sim/rehearsal.h"

#include "sim/core.h"

typedef struct {
    Arena *arena;
    Rehearsal *result;
    AddressMap seen[MAX_MEMORIES];
    bool wants_input;
} Notes;

static bool note_access(void *context, const Memory *memory, uint64_t first, int count) {
    Notes *notes = context;
    int index = memory->cells.index;
    for (uint64_t i = 0; i < (uint64_t)count; i++) {
        uint64_t address = (first + i) % memory->cells.count;
        void **seen = address_map_place(notes->arena, &notes->seen[index], address);
        if (!*seen)
            cells_append_repeated(notes->arena, &notes->result->addresses[index], address, 1);
        *seen = notes;
    }
    return false;
}

static int note_input(void *context) {
    ((Notes *)context)->wants_input = true;
    return CONSOLE_END;
}

const Rehearsal *rehearse(Arena *arena, Diags *diags, const Machine *machine,
                          const Program *program) {
    Rehearsal *result = CLONE(arena, Rehearsal, NEW_ARRAY(arena, Cells, machine->memories.count));
    Notes notes = {arena, result};
    SimOptions options = {ENGINE_INTERP, {.read = note_input, .context = &notes}};
    Sim *sim = sim_new(arena, diags, machine, program, &options);
    if (!sim)
        return NULL;
    for (size_t i = 0; i < machine->memories.count; i++)
        result->addresses[i].bits = IR_MAX_BITS;
    sim_watch_loads(sim, note_access, &notes);
    sim->traps.watches_stores = true;
    result->is_complete = sim_run(sim, REHEARSED_STEPS).reason == STOP_HALT && !notes.wants_input;
    result->instructions = sim_instructions(sim);
    sim_free(sim);
    return result;
}
