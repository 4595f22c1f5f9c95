#include "sim/state.h"

#include <assert.h>
#include <sys/mman.h>

enum {
    LARGE_MEMORY_CELLS = 1 << 20,
    MOST_COMPARED_CELLS = 1 << 17, // of a memory that a snapshot simply looks through
    LEAST_MAPPED_CELLS = 1 << 15,  // of a segment whose pages are mapped in one go
    MOST_MAPPED_CELLS = 1 << 20,   // as a larger one is likely to be data
    // Each area starts this much further into its page than the one before. A load
    // waits for any earlier store whose address has the same low twelve bits.
    STAGGER_BYTES = 2112,
};

void *reserve_pages(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
#ifdef MADV_NOHUGEPAGE
    madvise(pages, size, MADV_NOHUGEPAGE); // or each touch would clear 2 MB
#endif
    return pages;
}

typedef struct {
    size_t cells[MAX_MEMORIES], marks[MAX_MEMORIES], stored[MAX_MEMORIES]; // offsets; 0: none
    size_t size;
} Layout;

static size_t add_area(Layout *layout, size_t size) {
    size_t offset = layout->size;
    layout->size += round_up(size, PAGE_BYTES) + STAGGER_BYTES;
    return offset;
}

// A host hands 32 bits from a store to a load far sooner than 16, so small memories are widened.
static int held_bits(const IrArray *array) {
    return cell_size(array->bits) == 2 && array->count < LARGE_MEMORY_CELLS ? 32 : array->bits;
}

// Small memories come first, to lie within a short displacement of the slots.
static Layout lay_out(const Machine *machine, uint32_t code_memories, uint32_t debugged_memories) {
    Layout layout = {0};
    add_area(&layout, (size_t)(MAX_CONSTANTS + MAX_SLOTS) * sizeof(uint64_t));
    for (int size_bits = 1; size_bits <= IR_MAX_BITS; size_bits++) {
        EACH (memory, machine->memories) {
            const IrArray *array = &(*memory)->cells;
            if (bits_needed(array->count) != size_bits)
                continue;
            size_t count = array->count + IR_MAX_BITS;
            size_t size = count * cell_size(held_bits(array));
            if (debugged_memories >> array->index & 1 && count > MOST_COMPARED_CELLS)
                layout.stored[array->index] = add_area(&layout, size / PAGE_BYTES + 1);
            layout.cells[array->index] = add_area(&layout, size);
            if ((code_memories | debugged_memories) >> array->index & 1)
                layout.marks[array->index] = add_area(&layout, count);
        }
    }
    return layout;
}

// A page of marks is read before it is written, which would take two faults.
static void map_at_once(const Storage *storage, const Segment *segment) {
    size_t count = segment->cells.count, size = cell_size(storage->cells.bits);
    if (count < LEAST_MAPPED_CELLS || count > MOST_MAPPED_CELLS)
        return;
    arena_will_fill((char *)storage->cells.data + segment->address * size, count * size);
    if (storage->marks)
        arena_will_fill(storage->marks + segment->address, count);
}

static void load_image(Storage *storage, const Image *image) {
    size_t size = cell_size(storage->cells.bits);
    EACH (segment, image->segments) {
        assert(segment_end(segment) <= storage->cells.count);
        map_at_once(storage, segment);
        for (size_t i = 0; i < segment->cells.count; i += PAGE_BYTES / size)
            note_page(storage, segment->address + i);
        if (storage->cells.bits != storage->array->bits)
            for (size_t i = 0; i < segment->cells.count; i++)
                cells_set(&storage->cells, segment->address + i, cells_get(&segment->cells, i));
        else if (segment->cells.count)
            memcpy((char *)storage->cells.data + segment->address * size, segment->cells.data,
                   segment->cells.count * size);
    }
}

static void add_mirror(Storage *storage) {
    size_t end = storage->cells.count;
    storage->mirror_cells = cells_in(storage, IR_MAX_BITS) - 1;
    for (size_t i = 0; i < (size_t)storage->mirror_cells; i++) {
        cells_set(&storage->cells, end + i, cells_get(&storage->cells, i));
        storage->marks[i] = storage->marks[end + i] = MARK_MIRRORED;
    }
}

bool state_open(State *state, const Machine *machine, const Program *program,
                uint32_t code_memories, uint32_t debugged_memories) {
    Layout layout = lay_out(machine, code_memories, debugged_memories);
    char *mapping = reserve_pages(layout.size);
    if (!mapping)
        return false;
    Slot register_count = (Slot)machine->registers.count;
    *state = (State){.slots = (uint64_t *)mapping + MAX_CONSTANTS,
                     .first_temporary = register_count,
                     .slot_count = register_count,
                     .mapping = mapping,
                     .mapping_size = layout.size};
    EACH (reg, machine->registers)
        state->slots[(*reg)->var.index] = (*reg)->var.initial;
    for (size_t i = 0; i < machine->memories.count; i++) {
        const IrArray *array = &machine->memories.items[i]->cells;
        Storage *storage = &state->storages[i];
        *storage = (Storage){
            .array = array,
            .cells = {held_bits(array), array->count, .data = mapping + layout.cells[i]},
            .marks = code_memories >> i & 1 ? (uint8_t *)mapping + layout.marks[i] : NULL,
            .is_native = (size_t)array->bits == 8 * cell_size(held_bits(array)) &&
                         array->order == ORDER_LITTLE && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
            .spare_marks = (uint8_t *)mapping + layout.marks[i],
            .stored = layout.stored[i] ? (uint8_t *)mapping + layout.stored[i] : NULL,
            .page_shift = __builtin_ctzl(PAGE_BYTES / cell_size(held_bits(array))),
        };
        if (i < program->images.count)
            load_image(storage, &program->images.items[i]);
        if (storage->marks && array->count >= LARGE_MEMORY_CELLS)
            add_mirror(storage);
    }
    return true;
}

void state_close(State *state) {
    munmap(state->mapping, state->mapping_size);
}

Slot state_add_constant(State *state, uint64_t value) {
    Slot *recent = &state->recent_constants[value % RECENT_CONSTANTS];
    if (*recent && *recent >= NO_SLOT - state->constant_count && state->slots[*recent] == value)
        return *recent;
    Slot slot = *recent = NO_SLOT - ++state->constant_count;
    assert(slot >= -MAX_CONSTANTS);
    state->slots[slot] = value;
    return slot;
}

uint64_t storage_read(const Storage *storage, uint64_t address, int bits) {
    uint64_t value = 0;
    if (storage->is_native && address + sizeof value <= storage->cells.count) {
        memcpy(&value, (char *)storage->cells.data + address * cell_size(storage->cells.bits),
               sizeof value);
        return value & bit_mask(bits);
    }
    int count = cells_in(storage, bits);
    for (int i = 0; i < count; i++, address = address_after(storage, address))
        value |= cells_get(&storage->cells, address)
                 << part_at(storage->array->order, i, count) * storage->array->bits;
    return value & bit_mask(bits);
}
