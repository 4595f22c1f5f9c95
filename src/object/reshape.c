#include "object/reshape.h"

Image image_window(Arena *arena, const Image *image, uint64_t first, uint64_t end,
                   uint64_t address) {
    Image window = {.cell_bits = image->cell_bits};
    EACH (segment, image->segments) {
        uint64_t from = MAX(segment->address, first), to = MIN(segment_end(segment), end);
        if (from >= to)
            continue;
        char *data = segment->cells.data;
        data += (from - segment->address) * cell_size(image->cell_bits);
        PUSH(arena, window.segments,
             (Segment){from - first + address, {image->cell_bits, to - from, to - from, data}});
    }
    return window;
}

static void append(Arena *arena, Cells *cells, uint64_t value) {
    cells_set(cells, cells_extend(arena, cells, 1), value & bit_mask(cells->bits));
}

Image image_every(Arena *arena, const Image *image, uint64_t every, uint64_t phase) {
    Image lane = {.cell_bits = image->cell_bits};
    EACH (segment, image->segments) {
        uint64_t i = (phase + every - segment->address % every) % every;
        if (i >= segment->cells.count)
            continue;
        Cells *cells = image_tail(arena, &lane, (segment->address + i) / every);
        for (; i < segment->cells.count; i += every)
            append(arena, cells, cells_get(&segment->cells, i));
    }
    return lane;
}

Image image_join(Arena *arena, const Image *image, int bits, CellOrder order, uint64_t fill) {
    Image words = {.cell_bits = bits};
    int parts = bits / image->cell_bits;
    EACH (segment, image->segments) {
        uint64_t address = segment->address / (uint64_t)parts;
        int offset = (int)(segment->address % (uint64_t)parts);
        bool shares_word = address < image_end(&words); // with the segment before
        Cells *cells = image_tail(arena, &words, address + shares_word);
        uint64_t word = shares_word ? cells_get(cells, --cells->count) : fill;
        for (size_t i = 0; i < segment->cells.count; i++) {
            int shift = part_at(order, offset, parts) * image->cell_bits;
            word &= ~(bit_mask(image->cell_bits) << shift);
            word |= cells_get(&segment->cells, i) << shift;
            if (++offset == parts || i + 1 == segment->cells.count) {
                append(arena, cells, word);
                word = fill;
                offset = 0;
            }
        }
    }
    return words;
}

Image image_divide(Arena *arena, const Image *image, int bits, CellOrder order) {
    Image words = {.cell_bits = bits};
    int parts = image->cell_bits / bits;
    EACH (segment, image->segments) {
        Cells *cells = image_tail(arena, &words, segment->address * (uint64_t)parts);
        for (size_t i = 0; i < segment->cells.count; i++)
            for (int offset = 0; offset < parts; offset++)
                append(arena, cells,
                       cells_get(&segment->cells, i) >> part_at(order, offset, parts) * bits);
    }
    return words;
}

Image image_lane(Arena *arena, const Image *image, int low, int bits) {
    Image lane = {.cell_bits = bits};
    EACH (segment, image->segments) {
        Cells *cells = image_tail(arena, &lane, segment->address);
        for (size_t i = 0; i < segment->cells.count; i++)
            append(arena, cells, cells_get(&segment->cells, i) >> low);
    }
    return lane;
}
