// Memory images: what the linker fills, the simulator loads and every output
// format reads. Addresses count cells. An unset cell differs from a zero cell,
// because sparse formats leave it out.
#pragma once

#include "base/bits.h"
#include "base/vec.h"

// A run of cells, each in the smallest host integer that holds it.
typedef struct {
    int bits;
    size_t count, capacity;
    void *data;
} Cells;

static inline size_t cell_size(int bits) {
    return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8;
}

static inline uint64_t cells_get(const Cells *cells, size_t i) {
    switch (cell_size(cells->bits)) {
    case 1: return ((const uint8_t *)cells->data)[i];
    case 2: return ((const uint16_t *)cells->data)[i];
    case 4: return ((const uint32_t *)cells->data)[i];
    default: return ((const uint64_t *)cells->data)[i];
    }
}

static inline void cells_set(Cells *cells, size_t i, uint64_t value) {
    switch (cell_size(cells->bits)) {
    case 1: ((uint8_t *)cells->data)[i] = (uint8_t)value; break;
    case 2: ((uint16_t *)cells->data)[i] = (uint16_t)value; break;
    case 4: ((uint32_t *)cells->data)[i] = (uint32_t)value; break;
    default: ((uint64_t *)cells->data)[i] = value; break;
    }
}

static inline void cells_set_run(Cells *cells, size_t first, const uint64_t *values, size_t count) {
    Cells own = *cells; // which no store can change, so its width is tested once
    for (size_t i = 0; i < count; i++)
        cells_set(&own, first + i, values[i]);
}

void cells_fill(Cells *cells, size_t first, uint64_t value, size_t count);

// Adds `count` cells for the caller to set, and returns the index of the first.
static inline size_t cells_extend(Arena *arena, Cells *cells, size_t count) {
    if (cells->count + count > cells->capacity)
        cells->data = vec_enlarge(arena, cells->data, &cells->capacity, cells->count + count,
                                  cell_size(cells->bits));
    cells->count += count;
    return cells->count - count;
}

// Adds `count` cells of `from`, starting with its cell `first`.
void cells_append(Arena *arena, Cells *cells, const Cells *from, size_t first, size_t count);
void cells_append_repeated(Arena *arena, Cells *cells, uint64_t value, size_t count);

typedef struct {
    uint64_t address;
    Cells cells;
} Segment;

static inline uint64_t segment_end(const Segment *segment) {
    return segment->address + segment->cells.count;
}

// `(Image){.cell_bits = n}` is empty. Segments ascend, and neither overlap nor touch.
typedef struct {
    int cell_bits;
    VEC(Segment) segments;
} Image;

// The cells to extend in order to add some at `address`, which is not below image_end.
Cells *image_tail(Arena *arena, Image *image, uint64_t address);

// The segment that holds `address`, or NULL if that cell is unset.
const Segment *image_find(const Image *image, uint64_t address);

// The first address that is set, and the one after the last; both 0 if it is empty.
uint64_t image_start(const Image *image);
uint64_t image_end(const Image *image);

// How many cells are set.
uint64_t image_size(const Image *image);
