#include "object/image.h"

#include <assert.h>
#include <string.h>

#include "base/search.h"

void cells_append(Arena *arena, Cells *cells, const Cells *from, size_t first, size_t count) {
    assert(cells->bits == from->bits);
    size_t size = cell_size(cells->bits), at = cells_extend(arena, cells, count);
    if (count)
        memcpy((char *)cells->data + at * size, (const char *)from->data + first * size,
               count * size);
}

void cells_fill(Cells *cells, size_t first, uint64_t value, size_t count) {
    Cells own = *cells; // which no store can change, so its width is tested once
    for (size_t i = first; i < first + count; i++)
        cells_set(&own, i, value);
}

void cells_append_repeated(Arena *arena, Cells *cells, uint64_t value, size_t count) {
    cells_fill(cells, cells_extend(arena, cells, count), value, count);
}

Cells *image_tail(Arena *arena, Image *image, uint64_t address) {
    assert(address >= image_end(image));
    if (!image->segments.count || address > image_end(image))
        PUSH(arena, image->segments, (Segment){address, {.bits = image->cell_bits}});
    return &LAST(image->segments).cells;
}

const Segment *image_find(const Image *image, uint64_t address) {
    const Segment *segments = image->segments.items;
    size_t passed = COUNT_WHILE(i, image->segments.count, segment_end(&segments[i]) <= address);
    return passed < image->segments.count && segments[passed].address <= address ? &segments[passed]
                                                                                 : NULL;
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
