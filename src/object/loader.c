#include "object/loader.h"

#include <inttypes.h>

void loader_error(ImageLoader *loader, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    if (at.offset)
        diag_report(loader->diags, SEVERITY_ERROR, at, format, values);
    else if (!diags_are_full(loader->diags))
        diag_error(loader->diags, at, "cannot load `%s`: %s", loader->path,
                   arena_vprintf(loader->arena, format, values));
    va_end(values);
}

static int cells_in_word(const ImageLoader *loader) {
    return loader->word_bits / loader->space->cell_bits;
}

static Wide cell_address(const ImageLoader *loader, uint64_t word_address) {
    return loader->base + (Wide)word_address * cells_in_word(loader);
}

static void end_word(ImageLoader *loader, Span at) {
    if (loader->byte_count)
        loader_error(loader, at, "the data stops after %d of the %d bytes of a word",
                     loader->byte_count, bytes_in(loader->word_bits));
    loader->word = 0;
    loader->byte_count = 0;
}

void loader_seek_word(ImageLoader *loader, uint64_t address, Span at) {
    end_word(loader, at);
    loader->address = cell_address(loader, address);
    loader->placed_at = at;
}

void loader_seek_byte(ImageLoader *loader, uint64_t address, Span at) {
    uint64_t size = (uint64_t)bytes_in(loader->word_bits);
    if (cell_address(loader, address / size) == loader->address &&
        address % size == (uint64_t)loader->byte_count) {
        loader->placed_at = at;
        return;
    }
    loader_seek_word(loader, address / size, at);
    if (address % size)
        loader_error(loader, at,
                     "byte 0x%" PRIX64 " is in the middle of a word of %d bytes; "
                     "if the addresses count words, give `-f ihex_words`",
                     address, (int)size);
}

void loader_set_entry(ImageLoader *loader, uint64_t word_address) {
    loader->loaded->has_entry = true;
    loader->loaded->entry = (uint64_t)cell_address(loader, word_address);
}

static bool has_room(ImageLoader *loader, Wide cells, Span at) {
    const Space *space = loader->space;
    if (loader->address + cells <= space->count)
        return true;
    if (!loader->is_full)
        loader_error(loader, at, "`%s` holds %" PRIu64 " cell%s; the image needs %s", space->name,
                     space->count, plural(space->count),
                     wide_decimal(loader->arena, loader->address + cells));
    loader->is_full = true;
    return false;
}

// Takes up the next `count` addresses for the cells that the caller is about to add.
static void advance(ImageLoader *loader, uint64_t count) {
    Section *section = &loader->loaded->section;
    uint64_t address = (uint64_t)loader->address;
    if (!section->extents.count ||
        LAST(section->extents).address + LAST(section->extents).count != address)
        PUSH(loader->arena, section->extents,
             (Extent){address, .first_cell = section->cells.count, .span = loader->placed_at});
    LAST(section->extents).count += count;
    loader->address += count;
}

void loader_put_words(ImageLoader *loader, uint64_t word, uint64_t count, Span at) {
    int parts = cells_in_word(loader), cell_bits = loader->space->cell_bits;
    if (word > bit_mask(loader->word_bits)) {
        loader_error(loader, at,
                     "0x%" PRIX64 " does not fit in a word of %d bits; see `--width` "
                     "and `--endian`",
                     word, loader->word_bits);
        word = 0;
    }
    if (!has_room(loader, (Wide)count * parts, at))
        return;
    Cells *cells = &loader->loaded->section.cells;
    if (count > 1 && cells->count + count > MAX_PADDING) {
        if (word)
            loader_error(loader, at, "repeats may fill at most %d cells", MAX_PADDING);
        loader->address += (Wide)count * parts; // memory starts as zeros
        return;
    }
    advance(loader, count * (uint64_t)parts);
    size_t next = cells_extend(loader->arena, cells, count * (uint64_t)parts);
    for (uint64_t i = 0; i < count; i++)
        for (int offset = 0; offset < parts; offset++) {
            int shift = part_at(loader->cell_order, offset, parts) * cell_bits;
            cells_set(cells, next++, word >> shift & bit_mask(cell_bits));
        }
}

void loader_put_bytes(ImageLoader *loader, const uint8_t *bytes, size_t count, Span at) {
    int size = bytes_in(loader->word_bits);
    size_t words = (count + (size_t)loader->byte_count) / (size_t)size;
    if (!has_room(loader, (Wide)words * cells_in_word(loader), at))
        return;
    if (loader->word_bits == 8 && loader->space->cell_bits == 8) {
        advance(loader, count);
        Cells given = {8, count, count, (void *)bytes};
        cells_append(loader->arena, &loader->loaded->section.cells, &given, 0, count);
        return;
    }
    size_t errors_before = loader->diags->errors;
    for (size_t i = 0; i < count; i++) {
        int shift = 8 * part_at(loader->byte_order, loader->byte_count, size);
        loader->word |= (uint64_t)bytes[i] << shift;
        if (++loader->byte_count < size)
            continue;
        // One word that does not fit stands for all here: they have the same cause.
        bool has_failed = loader->diags->errors > errors_before;
        loader_put_words(loader, has_failed ? 0 : loader->word, 1, at);
        loader->word = 0;
        loader->byte_count = 0;
    }
}

bool loader_next_line(const ImageLoader *loader, Text *line) {
    const char *at = line->start ? line->start + line->length : loader->source->text.start;
    while (*at == '\n' || blank_length(at))
        at += character_length(at);
    if (*at)
        *line = text_trim(text_between(at, strchrnul(at, '\n')));
    return *at != '\0';
}

static bool check_digits(ImageLoader *loader, Text digits, int base, bool may_separate) {
    for (const char *at = digits.start; at < digits.start + digits.length; at++)
        if (digit_value(*at) >= base && !(may_separate && *at == '_')) {
            loader_error(loader, loader_span(loader, (Text){at, 1}), "%s is not a %s digit",
                         describe_character(loader->arena, at),
                         base == 16  ? "hex"
                         : base == 2 ? "binary"
                                     : "decimal");
            return false;
        }
    return true;
}

bool loader_read_number(ImageLoader *loader, Text digits, int base, uint64_t *value) {
    if (read_digits(digits, base, value))
        return true;
    if (check_digits(loader, digits, base, true))
        loader_error(loader, loader_span(loader, digits), "expected a number of at most 64 bits");
    return false;
}

// Of a digit that is known to be one, without a branch: only letters have bit 6 set.
static int hex_value(char digit) {
    return (digit & 0xF) + 9 * (digit >> 6);
}

bool loader_read_record(ImageLoader *loader, Text digits, int uncounted, uint8_t sum,
                        RecordBytes *record) {
    if (strspn(digits.start, "0123456789ABCDEFabcdef") < digits.length)
        return check_digits(loader, digits, 16, false);
    uint64_t counted = 0;
    read_digits((Text){digits.start, MIN(digits.length, 2)}, 16, &counted);
    record->count = (int)counted + uncounted;
    if (digits.length != 2 * (size_t)record->count) {
        loader_error(loader, loader_span(loader, digits),
                     "the record has %zu hex digits, but its count calls for %d", digits.length,
                     2 * record->count);
        return false;
    }
    for (int i = 0; i < record->count; i++) {
        const char *pair = digits.start + 2 * i;
        record->bytes[i] = (uint8_t)(hex_value(pair[0]) << 4 | hex_value(pair[1]));
        sum -= record->bytes[i];
    }
    uint8_t checksum = record->bytes[record->count - 1];
    if (sum)
        loader_error(loader, loader_span(loader, (Text){digits.start + digits.length - 2, 2}),
                     "the checksum is %02X, but the record's bytes call for %02X", checksum,
                     (uint8_t)(checksum + sum));
    return !sum;
}

static bool open_file(ImageLoader *loader, const ImageFormat *format) {
    const char *problem = NULL;
    if (!format->read)
        problem = arena_printf(loader->arena, "the format `%s` is only written", format->name);
    else if (loader->word_bits % loader->space->cell_bits)
        problem = arena_printf(loader->arena,
                               "a word of %d bits is no multiple of the %d-bit cells of `%s`",
                               loader->word_bits, loader->space->cell_bits, loader->space->name);
    else if (!format->is_binary)
        loader->source = sources_adopt(loader->diags->sources, loader->path, loader->file.bytes,
                                       loader->file.size, &problem);
    if (problem)
        loader_error(loader, (Span){0}, "%s", problem);
    return !problem;
}

static void crop(Section *section, uint64_t first, uint64_t last) {
    EACH (extent, section->extents) {
        uint64_t from = MAX(extent->address, first);
        Wide end = MIN((Wide)extent->address + extent->count, (Wide)last + 1);
        extent->first_cell += from - extent->address;
        extent->address = from;
        extent->count = (uint64_t)MAX(end - from, 0);
    }
}

bool image_load(Arena *arena, Diags *diags, const char *path, FileContents file,
                const Layout *layout, const Space *space, LoadedImage *loaded) {
    *loaded = (LoadedImage){.section = {.name = path, .cells.bits = space->cell_bits}};
    ImageLoader loader = {arena,
                          diags,
                          path,
                          file,
                          .space = space,
                          .loaded = loaded,
                          .word_bits = layout->word_bits ? layout->word_bits : space->cell_bits,
                          .byte_order = layout_byte_order(layout, space),
                          .cell_order = layout_cell_order(layout, space)};
    if (!layout->format->address_bits || layout->is_relative)
        loader.base = layout->has_range ? layout->first : space->base;
    loader.address = loader.base;
    size_t errors_before = diags->errors;
    if (open_file(&loader, layout->format))
        layout->format->read(&loader);
    if (diags->errors == errors_before)
        end_word(&loader, loader.placed_at);
    if (layout->has_range)
        crop(&loaded->section, layout->first, layout->last);
    return diags->errors == errors_before;
}
