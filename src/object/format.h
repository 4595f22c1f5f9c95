// The file formats of memory images. docs/formats.md shows each.
#pragma once

#include "object/rom.h"

typedef struct ImageLoader ImageLoader;

// What a format does about words that the program did not set.
typedef enum {
    GAPS_SPELT_OUT,  // it must hold every word
    GAPS_COUNTED,    // it must too, but has a short way to repeat one
    GAPS_FILLED,     // it could leave them out, but its readers then see no value there
    GAPS_LEFT_OUT,   // unless a fill or depth is asked for
    GAPS_AFTER_FIRST // as GAPS_SPELT_OUT, but it starts at the first word that is set
} GapRule;

typedef struct {
    const char *name;
    const char *endings[6]; // the first is the one that is given to a new file
    GapRule gaps;
    bool holds_bytes;     // it cuts each word into bytes
    bool is_big_endian;   // by default, whatever the memory is
    bool needs_a_word;    // it cannot be empty
    bool is_binary;       // not text
    bool counts_bytes;    // its addresses do, rather than words
    uint8_t address_bits; // 0: it starts with word 0, and not at an address of the memory's
    void (*write)(Writer *out, const Rom *rom);
    void (*read)(ImageLoader *loader);     // NULL if it is only written
    bool (*has_header)(const char *bytes); // NULL if no header gives it away
    const char *first_preset;              // of those that such a header gives
} ImageFormat;

extern const ImageFormat bin_format, packed_format, prg_format, sim65_format, ihex_format,
    ihex_words_format, srec_format, readmemh_format, readmemb_format, coe_format, mif_format,
    logisim_format, logisim3_format, c_format, vhdl_format;

// Ends with NULL.
extern const ImageFormat *const image_formats[];

// These give NULL if there is none.
const ImageFormat *image_format_named(const char *name);
const ImageFormat *image_format_for_path(const char *path);

// The binary format that a file is in whatever its name, or NULL. A zero follows the bytes.
const ImageFormat *image_format_by_header(const char *bytes);

// Several text formats share endings such as `.hex`, so a file's first characters decide.
// `expected` is what its name suggests, and may be NULL.
const ImageFormat *image_format_of_text(const char *text, const ImageFormat *expected);
