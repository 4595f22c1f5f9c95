#include "object/image.h"

#include <assert.h>
#include <string.h>

void cells_append(Arena *arena, Cells *cells, const Cells *from, size_t first, size_t count) {
    assert(cells->bits == from->bits);
    size_t size = cell_size(cells->bits), at = cells_extend(arena, cells, count);
    if (count)
        memcpy((char *)cells->data + at * size, (const char *)from->data + first * size,
               count * size);
}

void cells_append_repeated(Arena *arena, Cells *cells, uint64_t value, size_t count) {
    for (size_t i = cells_extend(arena, cells, count); i < cells->count; i++)
        cells_set(cells, i, value);
}

Cells *image_tail(Arena *arena, Image *image, uint64_t address) {
    assert(address >= image_end(image));
    if (!image->segments.count || address > image_end(image))
        PUSH(arena, image->segments, (Segment){address, {.bits = image->cell_bits}});
    return &LAST(image->segments).cells;
}

const Segment *image_find(const Image *image, uint64_t address) {
    size_t low = 0, high = image->segments.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const Segment *segment = &image->segments.items[middle];
        if (address < segment->address)
            high = middle;
        else if (address >= segment_end(segment))
            low = middle + 1;
        else
            return segment;
    }
    return NULL;
}

uint64_t image_start(const Image *image) {
    return image->segments.count ? image->segments.items[0].address : 0;
}

uint64_t image_end(const Image *image) {
    return image->segments.count ? segment_end(&LAST(image->segments)) : 0;
}

uint64_t image_size(const Image *image) {
    uint64_t size = 0;
    EACH (segment, image->segments)
        size += segment->cells.count;
    return size;
}
