// Snapshots hold memories as pages, which they share. Only a page that may have changed since the
// latest snapshot that was taken or restored is compared with its copy.
#include "sim/core.h"
#include "sim/probe.h"

enum { SNAPSHOT_OVERHEAD = 16 << 10 }; // the least that its arena takes

typedef struct Page {
    union {
        size_t users;
        struct Page *next_free;
    };
    char bytes[PAGE_BYTES];
} Page;

// A page of a memory that has been seen to change.
typedef struct {
    Storage *storage;
    uint64_t first_cell;
    Page *latest; // NULL: zeros
    bool is_suspect;
} Region;

struct Snapshots {
    VEC(Region) regions;
    AddressMap numbers[MAX_MEMORIES]; // of the regions, by their pages
    Page *free_pages;
    size_t bytes, effort;
};

struct Snapshot {
    Arena *arena;
    size_t bytes;
    uint64_t steps, events;
    uint64_t *registers;
    Terminal terminal;
    Page **pages; // for the regions that were known
    size_t page_count;
};

static const Page zeros;

static Page *hold(Page *page) {
    if (page)
        page->users++;
    return page;
}

static void release(Snapshots *all, Page *page) {
    if (!page || --page->users)
        return;
    page->next_free = all->free_pages;
    all->free_pages = page;
    all->bytes -= sizeof *page;
}

static Page *new_page(Sim *sim) {
    Snapshots *all = sim->snapshots;
    Page *page = all->free_pages ? all->free_pages : NEW(sim->arena, Page);
    all->free_pages = page->next_free;
    all->bytes += sizeof *page;
    page->users = 1;
    return page;
}

// The cells of a region, or of a copy of it.
static Cells cells_of(const Region *region, const Page *copy) {
    const Cells *whole = &region->storage->cells;
    size_t size = cell_size(whole->bits);
    return (Cells){whole->bits, MIN(PAGE_BYTES / size, whole->count - region->first_cell),
                   .data = copy ? (void *)copy->bytes
                                : (char *)whole->data + region->first_cell * size};
}

static bool matches(const Region *region, const Page *copy) {
    Cells now = cells_of(region, NULL);
    return memcmp(now.data, (copy ? copy : &zeros)->bytes, now.count * cell_size(now.bits)) == 0;
}

static void suspect(Sim *sim, Storage *storage, uint64_t page) {
    Snapshots *all = sim->snapshots;
    void **number = address_map_place(sim->arena, &all->numbers[storage->array->index], page);
    if (!*number) {
        *number = CLONE(sim->arena, size_t, all->regions.count);
        PUSH(sim->arena, all->regions, (Region){storage, page << storage->page_shift});
    }
    all->regions.items[*(size_t *)*number].is_suspect = true;
}

// A store of several cells notes only the page of its first.
static void suspect_stored(Sim *sim, Storage *storage) {
    uint64_t count = page_count(storage);
    for (uint8_t *at = storage->stored, *end = at + count;
         (at = memchr(at, 1, (size_t)(end - at)));) {
        uint64_t page = (uint64_t)(at - storage->stored);
        *at = 0;
        suspect(sim, storage, page);
        suspect(sim, storage, (page + 1) % count);
    }
}

static void find_suspects(Sim *sim) {
    EACH (memory, sim->machine->memories) {
        Storage *storage = &sim->state.storages[(*memory)->cells.index];
        uint64_t end = *memory == sim->calls.stack ? calls_live_cells(sim) : storage->cells.count;
        if (storage->stored)
            suspect_stored(sim, storage);
        else
            for (uint64_t page = 0; page << storage->page_shift < end; page++)
                suspect(sim, storage, page);
    }
}

static void copy_if_changed(Sim *sim, Region *region) {
    sim->snapshots->effort += PAGE_BYTES;
    region->is_suspect = false;
    if (matches(region, region->latest))
        return;
    Cells now = cells_of(region, NULL);
    release(sim->snapshots, region->latest);
    region->latest = new_page(sim);
    memcpy(region->latest->bytes, now.data, now.count * cell_size(now.bits));
}

Snapshot *sim_take_snapshot(Sim *sim) {
    if (!sim->snapshots)
        sim->snapshots = NEW(sim->arena, Snapshots);
    Snapshots *all = sim->snapshots;
    find_suspects(sim);
    Arena *arena = arena_child(sim->arena);
    size_t count = all->regions.count, size = sim->machine->registers.count * sizeof(uint64_t);
    Snapshot *snapshot =
        CLONE(arena, Snapshot, arena, SNAPSHOT_OVERHEAD + size + count * sizeof(Page *), sim->steps,
              sim->events, arena_copy(arena, sim->state.slots, size), sim->terminal,
              NEW_ARRAY(arena, Page *, count), count);
    all->bytes += all->effort = snapshot->bytes;
    for (size_t i = 0; i < count; i++) {
        if (all->regions.items[i].is_suspect)
            copy_if_changed(sim, &all->regions.items[i]);
        snapshot->pages[i] = hold(all->regions.items[i].latest);
    }
    return snapshot;
}

// Cell by cell, so that code which was decoded from them is dropped.
static void restore_region(Sim *sim, Region *region, Page *page) {
    hold(page);
    release(sim->snapshots, region->latest);
    region->latest = page;
    region->is_suspect = false;
    if (matches(region, page))
        return;
    Storage *storage = region->storage;
    Cells now = cells_of(region, NULL), then = cells_of(region, page ? page : &zeros);
    for (size_t i = 0; i < now.count; i++)
        if (cells_get(&now, i) != cells_get(&then, i))
            store_cell(sim, storage, region->first_cell + i, cells_get(&then, i));
    if (storage->stored)
        storage->stored[region->first_cell >> storage->page_shift] = 0;
}

void sim_restore(Sim *sim, Snapshot *snapshot) {
    Snapshots *all = sim->snapshots;
    memcpy(sim->state.slots, snapshot->registers, sim->machine->registers.count * sizeof(uint64_t));
    find_suspects(sim);
    for (size_t i = 0; i < all->regions.count; i++) {
        Region *region = &all->regions.items[i];
        Page *page = i < snapshot->page_count ? snapshot->pages[i] : NULL;
        if (region->is_suspect || region->latest != page)
            restore_region(sim, region, page);
    }
    sim->steps = snapshot->steps;
    sim->events = snapshot->events;
    sim->terminal = snapshot->terminal;
    sim->suspension = (Suspension){0};
    sim->history_count = 0;
    sim_resume(sim);
}

void sim_drop_snapshot(Sim *sim, Snapshot *snapshot) {
    for (size_t i = 0; i < snapshot->page_count; i++)
        release(sim->snapshots, snapshot->pages[i]);
    sim->snapshots->bytes -= snapshot->bytes;
    arena_free(snapshot->arena);
}

size_t sim_snapshot_bytes(const Sim *sim) {
    return sim->snapshots->bytes;
}

size_t sim_snapshot_effort(const Sim *sim) {
    return sim->snapshots->effort;
}
