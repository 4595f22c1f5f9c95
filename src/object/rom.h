// A ROM: the words that one image file holds, cut and regrouped from a memory's image.
#pragma once

#include "base/writer.h"
#include "object/program.h"

typedef struct {
    const char *name; // for a header or an identifier; any text
    Image words;      // by their addresses in the file
    uint64_t start, end;
    bool fills_gaps; // otherwise unset words are left out
    uint64_t fill;
    CellOrder byte_order;
    bool has_entry;
    uint64_t entry; // the address of a word
    Presets presets;
} Rom;

// Words side by side that are all set, or all fill. A zeroed one is before the first.
typedef struct {
    uint64_t address, count;
    const Cells *cells; // NULL: fill
    size_t next_segment;
} Stretch;

bool rom_next_stretch(const Rom *rom, Stretch *stretch);

static inline uint64_t stretch_word(const Rom *rom, const Stretch *stretch, uint64_t i) {
    return stretch->cells ? cells_get(stretch->cells, i) : rom->fill;
}

// How many equal words there are from word `i` on.
uint64_t stretch_repeats(const Stretch *stretch, uint64_t i);

static inline int bytes_in(int bits) {
    return (bits + 7) / 8;
}

static inline void rom_word_bytes(const Rom *rom, uint64_t word, uint8_t *bytes) {
    int count = bytes_in(rom->words.cell_bits);
    for (int i = 0; i < count; i++)
        bytes[i] = (uint8_t)(word >> 8 * part_at(rom->byte_order, i, count));
}

enum { RECORD_BYTES = 16 };

// Writes two hex digits for each byte, and returns the sum of the bytes.
uint64_t write_hex_bytes(Writer *out, const uint8_t *bytes, int count);

typedef void RecordWriter(void *context, uint64_t address, const uint8_t *bytes, int count);

// Cuts the words into records at byte addresses. A record ends with a word, except
// where it must end so as not to cross a multiple of 64 KiB.
void rom_write_records(const Rom *rom, RecordWriter *write, void *context);
