// Motorola S-records. A record is `S`, a type, a count, an address, data and a checksum.
#include <inttypes.h>

#include "object/loader.h"

enum { LONGEST_HEADER = 32 };

// By type: a header, three of data, none, two counts, and three start addresses.
static const int ADDRESS_BYTES[10] = {2, 2, 3, 4, 0, 2, 3, 4, 3, 2};

typedef struct {
    Writer *out;
    int data_type;
    uint64_t count;
} SrecWriter;

static void write_record(Writer *out, int type, uint64_t address, const uint8_t *bytes, int count) {
    uint64_t size = (uint64_t)ADDRESS_BYTES[type] + (uint64_t)count + 1;
    uint64_t sum = size + address + (address >> 8) + (address >> 16) + (address >> 24);
    write_char(out, 'S');
    write_hex(out, (uint64_t)type << 8 | size, 3);
    write_hex(out, address, 2 * ADDRESS_BYTES[type]);
    sum += write_hex_bytes(out, bytes, count);
    write_hex(out, ~sum & 0xFF, 2);
    write_char(out, '\n');
}

static void write_data(void *context, uint64_t address, const uint8_t *bytes, int count) {
    SrecWriter *srec = context;
    write_record(srec->out, srec->data_type, address, bytes, count);
    srec->count++;
}

static void write_srec(Writer *out, const Rom *rom) {
    uint64_t size = (uint64_t)bytes_in(rom->words.cell_bits);
    uint64_t entry = rom->has_entry ? (uint32_t)(rom->entry * size) : 0;
    uint64_t end = MAX(rom->end * size, entry + 1);
    SrecWriter srec = {out, end <= 1 << 16 ? 1 : end <= 1 << 24 ? 2 : 3};
    write_record(out, 0, 0, (const uint8_t *)rom->name, (int)strnlen(rom->name, LONGEST_HEADER));
    rom_write_records(rom, write_data, &srec);
    if (srec.count < 1 << 24)
        write_record(out, srec.count < 1 << 16 ? 5 : 6, srec.count, NULL, 0);
    write_record(out, 10 - srec.data_type, entry, NULL, 0);
}

typedef struct {
    ImageLoader *loader;
    size_t errors_before;
    uint64_t count;
    bool is_closed; // by a count or a start address
} SrecReader;

static void take_record(SrecReader *srec, int type, const RecordBytes *record, Span at) {
    ImageLoader *loader = srec->loader;
    int address_bytes = ADDRESS_BYTES[type], count = record->count - address_bytes - 2;
    if (count < 0) {
        loader_error(loader, at, "an S%d record needs an address of %d bytes", type, address_bytes);
        return;
    }
    uint64_t address = big_endian_number(record->bytes + 1, address_bytes);
    srec->is_closed = type >= 5;
    if (type >= 7) {
        if (address) // files with no start address have 0 here
            loader_set_entry(loader, address / (uint64_t)bytes_in(loader->word_bits));
    } else if (type >= 5) {
        if (address != srec->count && loader->diags->errors == srec->errors_before)
            loader_error(loader, at,
                         "this counts %" PRIu64 " data record%s, but the file has %" PRIu64,
                         address, plural(address), srec->count);
    } else if (type >= 1) {
        srec->count++;
        loader_seek_byte(loader, address, at);
        loader_put_bytes(loader, record->bytes + 1 + address_bytes, (size_t)count, at);
    }
}

static void read_srec(ImageLoader *loader) {
    SrecReader srec = {loader, loader->diags->errors};
    Span at = {0};
    for (Text line = {0}; loader_next_line(loader, &line);) {
        RecordBytes record;
        at = loader_span(loader, line);
        int type = digit_value(line.start[1]);
        if (to_lower(line.start[0]) != 's' || type > 9 || !ADDRESS_BYTES[type])
            loader_error(loader, at, "an S-record starts with `S0` to `S3`, or `S5` to `S9`");
        else if (loader_read_record(loader, (Text){line.start + 2, line.length - 2}, 1, 0xFF,
                                    &record))
            take_record(&srec, type, &record, at);
    }
    if (!srec.is_closed && loader->diags->errors == srec.errors_before)
        loader_error(loader, at, "no count or start record ends the file; is it cut short?");
}

const ImageFormat srec_format = {
    .name = "srec",
    .endings = {".srec", ".s19", ".s28", ".s37", ".mot"},
    .gaps = GAPS_LEFT_OUT,
    .holds_bytes = true,
    .counts_bytes = true,
    .address_bits = 32,
    .write = write_srec,
    .read = read_srec,
};
