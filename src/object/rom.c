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

static void add_word(Record *record, const uint8_t *bytes, int size) {
    if (record->count + size > RECORD_BYTES)
        end_record(record);
    for (int i = 0; i < size; i++) {
        record->bytes[record->count++] = bytes[i];
        if ((record->address + (uint64_t)record->count) % 0x10000 == 0)
            end_record(record);
    }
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
        for (uint64_t i = 0; i < stretch.count; i++) {
            uint8_t bytes[8];
            rom_word_bytes(rom, stretch_word(rom, &stretch, i), bytes);
            add_word(&record, bytes, size);
        }
    }
    end_record(&record);
}
