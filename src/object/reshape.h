// Images made from images: parts, lanes, and other widths.
#pragma once

#include "object/image.h"

// The cells from `first` up to `end`, moved so that `first` lies at `address`. They are shared.
Image image_window(Arena *arena, const Image *image, uint64_t first, uint64_t end,
                   uint64_t address);

// Cell n of the result is cell `n * every + phase`.
Image image_every(Arena *arena, const Image *image, uint64_t every, uint64_t phase);

// Joins cells into words of `bits`. Where a word is only partly set, the rest is that of `fill`.
Image image_join(Arena *arena, const Image *image, int bits, CellOrder order, uint64_t fill);

// Cuts each cell into words of `bits`.
Image image_divide(Arena *arena, const Image *image, int bits, CellOrder order);

// The `bits` bits of each cell from bit `low` up.
Image image_lane(Arena *arena, const Image *image, int low, int bits);
