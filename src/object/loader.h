// Reading image files. A format's reader hands over words or bytes with their
// addresses; the loader makes a section of them, whose overlaps the linker finds.
#pragma once

#include "object/layout.h"
#include "object/object.h"

typedef struct {
    Section section; // its `memory` is left for the caller
    bool has_entry;
    uint64_t entry;
    Presets presets;
} LoadedImage;

// Returns false if it reported an error.
bool image_load(Arena *arena, Diags *diags, const char *path, FileContents file,
                const Layout *layout, const Space *space, LoadedImage *loaded);

// All that follows is for the readers.

struct ImageLoader {
    Arena *arena;
    Diags *diags;
    const char *path;
    FileContents file;
    const Source *source; // NULL if the format is binary
    const Space *space;
    LoadedImage *loaded;
    int word_bits;
    CellOrder byte_order, cell_order;
    uint64_t base; // the cell that is address 0 in the file
    Wide address;  // of the next cell
    Span placed_at;
    uint64_t word; // so far, from `byte_count` bytes
    int byte_count;
    bool is_full; // a word lay outside the memory, and that was reported
};

// `at` is nowhere in a binary file.
void loader_error(ImageLoader *loader, Span at, const char *format, ...) PRINTF_LIKE(3, 4);

void loader_seek_word(ImageLoader *loader, uint64_t address, Span at);
void loader_seek_byte(ImageLoader *loader, uint64_t address, Span at);
void loader_put_words(ImageLoader *loader, uint64_t word, uint64_t count, Span at);
void loader_put_bytes(ImageLoader *loader, const uint8_t *bytes, size_t count, Span at);
void loader_set_entry(ImageLoader *loader, uint64_t word_address);

// Steps to the next line that is not blank, and trims it. A zeroed one is before the first.
bool loader_next_line(const ImageLoader *loader, Text *line);

static inline Span loader_span(const ImageLoader *loader, Text text) {
    return source_span(loader->source, text.start, text.start + text.length);
}

// These report what is wrong with the digits, and then return false.
bool loader_read_number(ImageLoader *loader, Text digits, int base, uint64_t *value);

enum { MAX_RECORD_BYTES = 260 };

typedef struct {
    uint8_t bytes[MAX_RECORD_BYTES];
    int count;
} RecordBytes;

// Reads the pairs of hex digits of an Intel or Motorola record. The first byte counts all
// but `uncounted` of them, and the last makes them sum to `sum`.
bool loader_read_record(ImageLoader *loader, Text digits, int uncounted, uint8_t sum,
                        RecordBytes *record);

static inline uint64_t big_endian_number(const uint8_t *bytes, int count) {
    uint64_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}
