// Layouts: how a memory's cells are arranged in an image file. Reading takes the
// format, the range, the word width and the order from the same one.
#pragma once

#include "base/diag.h"
#include "object/format.h"

enum {
    MAX_PADDING = 1 << 24, // words of fill that a file may hold without being given a depth
    MAX_PARTS = 256,
};

typedef enum { FILL_DEFAULT, FILL_VALUE, FILL_ONES, FILL_NONE } FillKind;

// The steps apply in this order. A zeroed layout keeps all cells as they are.
typedef struct {
    const ImageFormat *format;
    bool has_range;
    uint64_t first, last;
    uint64_t every, phase;   // keeps cells `phase`, `phase + every`, ...; 0: all
    int word_bits;           // a multiple or a divisor of the cell's; 0: the cell's
    int lane_low, lane_bits; // keeps these bits of each word; 0 bits: all
    FillKind fill_kind;
    uint64_t fill;
    uint64_t depth, part_depth; // in words; 0: not padded, not split
    bool has_order;             // of a word's bytes if the format holds bytes, else of its cells
    CellOrder order;
    bool is_relative; // addresses in the file count from its start
} Layout;

// What a layout needs to know of the memory and the program.
typedef struct {
    const char *name;
    int cell_bits;
    uint64_t count;
    CellOrder order;
    uint64_t base; // where a file without addresses starts, unless it has a range
    bool has_entry;
    uint64_t entry;
    Presets presets;
} Space;

CellOrder layout_byte_order(const Layout *layout, const Space *space);
CellOrder layout_cell_order(const Layout *layout, const Space *space);

typedef VEC(Rom) Roms;

// A ROM for each part of the file `path`, or none if it reported an error. They may
// share cells with `image`, and have no names yet.
Roms layout_arrange(Arena *arena, Diags *diags, const char *path, const Layout *layout,
                    const Space *space, const Image *image);
