// Intel HEX. A record is `:`, a count, a 16-bit address, a type, data and a checksum.
#include "object/loader.h"

enum { DATA, END, SEGMENT_BASE, SEGMENT_START, LINEAR_BASE, LINEAR_START, TYPE_COUNT };
enum { HEADER_BYTES = 4 };

typedef struct {
    Writer *out;
    uint64_t upper_address;
} HexWriter;

static void write_record(Writer *out, int type, uint64_t address, const uint8_t *bytes, int count) {
    uint64_t header = (uint64_t)count << 24 | (address & 0xFFFF) << 8 | (uint64_t)type;
    uint64_t sum = header + (header >> 8) + (header >> 16) + (header >> 24);
    write_char(out, ':');
    write_hex(out, header, 2 * HEADER_BYTES);
    sum += write_hex_bytes(out, bytes, count);
    write_hex(out, -sum & 0xFF, 2);
    write_char(out, '\n');
}

static void write_number_record(Writer *out, int type, uint64_t value, int count) {
    uint8_t bytes[4];
    for (int i = 0; i < count; i++)
        bytes[i] = (uint8_t)(value >> 8 * (count - 1 - i));
    write_record(out, type, 0, bytes, count);
}

static void write_data(void *context, uint64_t address, const uint8_t *bytes, int count) {
    HexWriter *hex = context;
    if (address >> 16 != hex->upper_address)
        write_number_record(hex->out, LINEAR_BASE, address >> 16, 2);
    hex->upper_address = address >> 16;
    write_record(hex->out, DATA, address, bytes, count);
}

static void write_by_bytes(Writer *out, const Rom *rom) {
    rom_write_records(rom, write_data, &(HexWriter){out});
    if (rom->has_entry)
        write_number_record(out, LINEAR_START,
                            rom->entry * (uint64_t)bytes_in(rom->words.cell_bits), 4);
    write_record(out, END, 0, NULL, 0);
}

static void write_by_words(Writer *out, const Rom *rom) {
    HexWriter hex = {out};
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t i = 0; i < stretch.count; i++) {
            uint8_t bytes[8];
            rom_word_bytes(rom, stretch_word(rom, &stretch, i), bytes);
            write_data(&hex, stretch.address + i, bytes, bytes_in(rom->words.cell_bits));
        }
    write_record(out, END, 0, NULL, 0);
}

typedef struct {
    ImageLoader *loader;
    bool counts_words, has_ended;
    uint64_t base;
} HexReader;

static void take_record(HexReader *hex, const RecordBytes *record, Span at) {
    static const int sizes[TYPE_COUNT] = {
        [SEGMENT_BASE] = 2, [SEGMENT_START] = 4, [LINEAR_BASE] = 2, [LINEAR_START] = 4};
    ImageLoader *loader = hex->loader;
    int count = record->bytes[0], type = record->bytes[3];
    const uint8_t *data = record->bytes + HEADER_BYTES;
    if (type == DATA) {
        uint64_t address = hex->base + big_endian_number(record->bytes + 1, 2);
        (hex->counts_words ? loader_seek_word : loader_seek_byte)(loader, address, at);
        loader_put_bytes(loader, data, (size_t)count, at);
    } else if (type >= TYPE_COUNT) {
        loader_error(loader, at, "unknown record type %02X; the types are 00 to 05", type);
    } else if (count != sizes[type]) {
        loader_error(loader, at, "a record of type %02X has %d bytes of data, not %d", type,
                     sizes[type], count);
    } else if (type == END) {
        hex->has_ended = true;
    } else if (type == SEGMENT_BASE || type == LINEAR_BASE) {
        hex->base = big_endian_number(data, 2) << (type == LINEAR_BASE ? 16 : 4);
    } else {
        uint64_t start = (big_endian_number(data, 2) << (type == LINEAR_START ? 16 : 4)) +
                         big_endian_number(data + 2, 2);
        loader_set_entry(loader,
                         start / (uint64_t)(hex->counts_words ? 1 : bytes_in(loader->word_bits)));
    }
}

static void read_records(HexReader *hex) {
    ImageLoader *loader = hex->loader;
    size_t errors_before = loader->diags->errors;
    Span at = {0};
    for (Text line = {0}; loader_next_line(loader, &line);) {
        RecordBytes record;
        at = loader_span(loader, line);
        if (line.start[0] == ';' || line.start[0] == '#')
            continue;
        if (hex->has_ended) {
            loader_error(loader, at, "this comes after the end record");
            return;
        }
        if (line.start[0] != ':')
            loader_error(loader, at, "a record of Intel HEX starts with `:`");
        else if (loader_read_record(loader, (Text){line.start + 1, line.length - 1},
                                    HEADER_BYTES + 1, 0, &record))
            take_record(hex, &record, at);
    }
    if (!hex->has_ended && loader->diags->errors == errors_before)
        loader_error(loader, at, "the end record `:00000001FF` is missing; is the file cut short?");
}

static void read_by_bytes(ImageLoader *loader) {
    read_records(&(HexReader){loader});
}

static void read_by_words(ImageLoader *loader) {
    read_records(&(HexReader){loader, .counts_words = true});
}

const ImageFormat ihex_format = {
    .name = "ihex",
    .endings = {".hex", ".ihex", ".ihx"},
    .gaps = GAPS_LEFT_OUT,
    .holds_bytes = true,
    .counts_bytes = true,
    .address_bits = 32,
    .write = write_by_bytes,
    .read = read_by_bytes,
};

const ImageFormat ihex_words_format = {
    .name = "ihex_words",
    .endings = {".hex"},
    .gaps = GAPS_LEFT_OUT,
    .holds_bytes = true,
    .is_big_endian = true,
    .address_bits = 32,
    .write = write_by_words,
    .read = read_by_words,
};
