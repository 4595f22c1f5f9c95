#include "sim/probe.h"

#include "sim/interpret.h"

void sim_trap_code(Sim *sim, uint64_t address, bool is_on) {
    if (sim_traps_code(sim, address) == is_on)
        return;
    *address_map_place(sim->arena, &sim->traps.code, address) = is_on ? sim : NULL;
    for (Decoded *decoded = address_map_get(&sim->decoded.by_address, address);
         decoded && !decoded->is_outlived; decoded = details_of(&sim->decoded, decoded)->variant) {
        decoded_make_stale(sim, decoded);
        decoded->is_outlived = true;
    }
}

bool sim_traps_code(const Sim *sim, uint64_t address) {
    return address_map_get(&sim->traps.code, address);
}

void sim_trap_store(Sim *sim, const Memory *memory, uint64_t address, bool is_on) {
    Storage *storage = &sim->state.storages[memory->cells.index];
    // Code that stores there without a look at the marks has to be made again.
    sim->decoded.has_code_in_data |= !storage->marks || storage->marks[address] & MARK_DATA;
    storage->marks = storage->spare_marks;
    storage->marks[address] &= ~(MARK_DATA | MARK_WATCHED);
    storage->marks[address] |= is_on ? MARK_WATCHED : 0;
}

bool sim_trapped_store(const Sim *sim, const Memory **memory, uint64_t *address) {
    if (!sim->traps.stored)
        return false;
    *memory = sim->machine->memories.items[sim->traps.stored->array->index];
    *address = sim->traps.stored_index;
    return true;
}

void sim_watch_loads(Sim *sim, LoadWatcher *watcher, void *context) {
    sim->traps.load_watcher = watcher;
    sim->traps.context = context;
}

static void observe_load(void *context, const Op *op, uint64_t address) {
    Sim *sim = context;
    if (!op_loads(op) && !(op_stores(op) && sim->traps.watches_stores))
        return;
    const Memory *memory = sim->machine->memories.items[op->storage->array->index];
    if (sim->traps.load_watcher(sim->traps.context, memory, address,
                                cells_in(op->storage, op->bits)))
        pause_run(sim, STOP_TRAP);
}

void rest_watching_loads(Sim *sim, Decoded *decoded, Op *op) {
    conclude_instruction(sim, decoded, interpret_routine(sim, op, observe_load, sim), observe_load);
}

void step_watching_loads(Sim *sim) {
    Decoded *decoded = decoded_at(sim, sim->state.slots[sim->pc]);
    if (decoded->is_trap && sim->steps != sim->traps.first_step) {
        pause_run(sim, STOP_TRAP);
        return;
    }
    sim->state.slots[sim->pc] = decoded->next;
    rest_watching_loads(sim, decoded, decoded->routine->ops);
}

uint64_t sim_steps(const Sim *sim) {
    return sim->steps;
}

bool sim_is_waiting(const Sim *sim) {
    return sim->suspension.decoded;
}

uint64_t sim_disassemble(Sim *sim, uint64_t address, Writer *cells, Instruction *instruction) {
    Reading reading;
    read_instruction(sim, address, &reading);
    if (cells)
        reading_write_cells(sim, cells, &reading);
    if (instruction)
        *instruction = reading.status == DECODED ? reading.instruction : (Instruction){0};
    return reading.length ? reading.next : position_at(sim->machine, address, 1).next;
}

bool sim_locate_code(Sim *sim, uint64_t address, int *memory, uint64_t *index) {
    CodeCell cell = {address};
    if (peek_cell(sim, &cell) == CELL_UNREADABLE || !cell.storage)
        return false;
    *memory = cell.storage->array->index;
    *index = cell.index;
    return true;
}
