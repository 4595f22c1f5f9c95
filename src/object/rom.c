#include "object/rom.h"

bool rom_next_stretch(const Rom *rom, Stretch *stretch) {
    uint64_t address = MAX(stretch->address + stretch->count, rom->start);
    size_t index = stretch->next_segment;
    bool has_segment = index < rom->words.segments.count;
    uint64_t gap_end = has_segment ? rom->words.segments.items[index].address : rom->end;
    if (rom->fills_gaps && address < gap_end) {
        *stretch = (Stretch){address, gap_end - address, NULL, index};
        return true;
    }
    if (has_segment) {
        const Segment *segment = &rom->words.segments.items[index];
        *stretch = (Stretch){segment->address, segment->cells.count, &segment->cells, index + 1};
    }
    return has_segment;
}

uint64_t stretch_repeats(const Stretch *stretch, uint64_t i) {
    if (!stretch->cells)
        return stretch->count - i;
    uint64_t end = i + 1;
    while (end < stretch->count && cells_get(stretch->cells, end) == cells_get(stretch->cells, i))
        end++;
    return end - i;
}

uint64_t write_hex_bytes(Writer *out, const uint8_t *bytes, int count) {
    static const char digits[] = "0123456789ABCDEF";
    char *text = writer_claim(out, 2 * (size_t)count);
    uint64_t sum = 0;
    for (int i = 0; i < count; i++) {
        uint8_t byte = bytes[i];
        *text++ = digits[byte >> 4];
        *text++ = digits[byte & 0xF];
        sum += byte;
    }
    return sum;
}

typedef struct {
    RecordWriter *write;
    void *context;
    uint64_t address;
    uint8_t bytes[RECORD_BYTES];
    int count;
} Record;

static void end_record(Record *record) {
    if (record->count)
        record->write(record->context, record->address, record->bytes, record->count);
    record->address += (uint64_t)record->count;
    record->count = 0;
}

static void add_bytes(Record *record, const uint8_t *bytes, size_t count) {
    while (count) {
        size_t to_boundary = 0x10000 - (record->address + (uint64_t)record->count) % 0x10000;
        size_t room = MIN((size_t)(RECORD_BYTES - record->count), to_boundary),
               taken = MIN(room, count);
        memcpy(record->bytes + record->count, bytes, taken);
        record->count += (int)taken;
        bytes += taken;
        count -= taken;
        if (taken == room)
            end_record(record);
    }
}

static void add_word(Record *record, const Rom *rom, uint64_t word) {
    int size = bytes_in(rom->words.cell_bits);
    uint8_t bytes[8];
    rom_word_bytes(rom, word, bytes);
    if (record->count + size > RECORD_BYTES)
        end_record(record);
    add_bytes(record, bytes, (size_t)size);
}

void rom_write_records(const Rom *rom, RecordWriter *write, void *context) {
    int size = bytes_in(rom->words.cell_bits);
    Record record = {write, context};
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);) {
        uint64_t address = stretch.address * (uint64_t)size;
        if (address != record.address + (uint64_t)record.count) {
            end_record(&record);
            record.address = address;
        }
        if (size == 1 && stretch.cells)
            add_bytes(&record, stretch.cells->data, stretch.count);
        else
            for (uint64_t i = 0; i < stretch.count; i++)
                add_word(&record, rom, stretch_word(rom, &stretch, i));
    }
    end_record(&record);
}
