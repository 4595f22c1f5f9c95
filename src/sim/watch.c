// Finds the decoded instructions that a store makes stale.
#include "sim/core.h"

typedef struct Watcher {
    Decoded *decoded;
    struct Watcher *next; // of the same cell
} Watcher;

// If so, those that depend on a cell start shortly before it, and need no record.
static bool lie_at_their_addresses(const Machine *machine) {
    return !machine->fetch && !machine->advance;
}

static void mark_as_code(DecodedCache *cache, uint8_t *marks, int count) {
    int all = 0, new_cells = 0;
    for (int i = 0; i < count; i++) {
        all |= marks[i];
        new_cells += !(marks[i] & MARK_CODE);
        marks[i] = (marks[i] & ~MARK_DATA) | MARK_CODE;
    }
    cache->has_code_in_data |= (all & MARK_DATA) != 0;
    cache->new_cells += (size_t)new_cells;
}

bool watch_run(Sim *sim, uint8_t *marks, int count) {
    for (int i = 0; i < count; i++)
        if (is_volatile(marks[i]))
            return false;
    mark_as_code(&sim->decoded, marks, count);
    sim->decoded.cells += (size_t)count;
    return true;
}

void watch_cell(Sim *sim, Decoded *decoded, const CodeCell *cell) {
    DecodedCache *cache = &sim->decoded;
    uint8_t *mark = &cell->storage->marks[cell->index];
    mark_as_code(cache, mark, 1);
    if (lie_at_their_addresses(sim->machine))
        return;
    void **first = address_map_place(cache->arena, &cache->watchers, (uintptr_t)mark);
    *first = CLONE(cache->arena, Watcher, decoded, *first);
    cache->size += sizeof(Watcher);
}

bool claim_as_data(const Storage *storage, uint64_t index, int count) {
    if (index >= storage->cells.count || (uint64_t)count > storage->cells.count - index)
        return false;
    uint8_t *marks = storage->marks + index;
    for (int i = 0; i < count; i++)
        if (marks[i] & MARKS_THAT_TRAP || (marks[i] & MARK_REWRITES && !is_volatile(marks[i])))
            return false;
    for (int i = 0; i < count; i++)
        marks[i] |= MARK_DATA;
    return true;
}

// One that skips also depends on the instruction after it.
static void forget_code_before(Sim *sim, uint64_t address) {
    for (uint64_t back = 0; back < 2 * (uint64_t)sim->machine->longest_form; back++) {
        uint64_t start = (address - back) & bit_mask(sim->machine->pc_bits);
        for (Decoded *decoded = address_map_get(&sim->decoded.by_address, start); decoded;
             decoded = details_of(&sim->decoded, decoded)->variant)
            if (back < decoded->extent && !decoded->is_stale)
                decoded_make_stale(sim, decoded);
    }
}

static void forget_watchers(Sim *sim, const uint8_t *mark) {
    for (Watcher *w = address_map_get(&sim->decoded.watchers, (uintptr_t)mark); w; w = w->next)
        if (!w->decoded->is_stale)
            decoded_make_stale(sim, w->decoded);
}

static void trap_store(Sim *sim, const Storage *storage, uint64_t index) {
    sim->traps.stored = storage;
    sim->traps.stored_index = index;
    sim->decoded.has_stale_translation |= !sim->jit; // which ends a stretch
    pause_run(sim, STOP_TRAP);
}

void note_marked_store(Sim *sim, Storage *storage, uint64_t index) {
    uint8_t *mark = &storage->marks[index];
    if (*mark & MARK_MIRRORED)
        cells_set(&storage->cells, storage->cells.count + index, cells_get(&storage->cells, index));
    if (*mark & MARK_WATCHED && sim->is_running)
        trap_store(sim, storage, index);
    if (!(*mark & MARK_CODE))
        return;
    *mark = (*mark & ~MARK_CODE) + 1;
    if (lie_at_their_addresses(sim->machine))
        forget_code_before(sim, index);
    else
        forget_watchers(sim, mark);
}
