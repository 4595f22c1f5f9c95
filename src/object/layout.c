#include "object/layout.h"

#include <inttypes.h>

#include "object/reshape.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    const char *path;
    const Layout *layout;
    const Space *space;
    int word_bits, file_bits; // before and after a lane is taken
    uint64_t every;
} Arrangement;

CellOrder layout_byte_order(const Layout *layout, const Space *space) {
    if (layout->has_order)
        return layout->order;
    return layout->format->is_big_endian ? ORDER_BIG : space->order;
}

CellOrder layout_cell_order(const Layout *layout, const Space *space) {
    return layout->has_order && !layout->format->holds_bytes ? layout->order : space->order;
}

PRINTF_LIKE(2, 3) static bool refuse(const Arrangement *a, const char *format, ...) {
    va_list values;
    va_start(values, format);
    diag_error(a->diags, (Span){0}, "cannot write `%s`: %s", a->path,
               arena_vprintf(a->arena, format, values));
    va_end(values);
    return false;
}

static bool can_leave_gaps(const ImageFormat *format) {
    return format->gaps == GAPS_FILLED || format->gaps == GAPS_LEFT_OUT;
}

static bool check_layout(const Arrangement *a) {
    const Layout *layout = a->layout;
    int cell_bits = a->space->cell_bits;
    if (a->word_bits % cell_bits && cell_bits % a->word_bits)
        return refuse(a, "a word of %d bits is no multiple or divisor of the %d-bit cells of `%s`",
                      a->word_bits, cell_bits, a->space->name);
    if (layout->lane_low + layout->lane_bits > a->word_bits)
        return refuse(a, "a word has no bit %d; its bits are %d:0",
                      layout->lane_low + layout->lane_bits - 1, a->word_bits - 1);
    if (layout->has_range && layout->first >= a->space->count)
        return refuse(a, "the range starts at 0x%" PRIX64 ", but `%s` ends at 0x%" PRIX64,
                      layout->first, a->space->name, a->space->count - 1);
    // The spare bits of a word's bytes may be filled too, as an erased chip has them.
    int fill_bits = layout->format->holds_bytes ? 8 * bytes_in(a->file_bits) : a->file_bits;
    if (layout->fill_kind == FILL_VALUE && layout->fill > bit_mask(fill_bits))
        return refuse(a, "the fill 0x%" PRIX64 " does not fit in a word of %d bits", layout->fill,
                      a->file_bits);
    if (layout->fill_kind == FILL_NONE && !can_leave_gaps(layout->format))
        return refuse(a, "the format `%s` cannot leave words out", layout->format->name);
    return true;
}

// The address of the word that holds the start of a cell, if cell 0 starts word 0.
static uint64_t word_address(const Arrangement *a, uint64_t cell) {
    return cell / a->every * (uint64_t)a->space->cell_bits / (uint64_t)a->word_bits;
}

static uint64_t first_cell(const Arrangement *a, const Image *image) {
    if (a->layout->has_range)
        return a->layout->first;
    uint64_t first = a->space->base;
    if (image->segments.count &&
        (a->layout->format->gaps == GAPS_AFTER_FIRST || image_start(image) < first))
        first = image_start(image);
    uint64_t group = a->every * (uint64_t)MAX(a->word_bits / a->space->cell_bits, 1);
    return first - first % group;
}

static Image make_words(const Arrangement *a, Image image, uint64_t fill) {
    const Layout *layout = a->layout;
    CellOrder order = layout_cell_order(layout, a->space);
    if (a->every > 1)
        image = image_every(a->arena, &image, a->every, layout->phase);
    if (a->word_bits > image.cell_bits)
        image = image_join(a->arena, &image, a->word_bits, order, fill << layout->lane_low);
    else if (a->word_bits < image.cell_bits)
        image = image_divide(a->arena, &image, a->word_bits, order);
    if (a->file_bits < a->word_bits)
        image = image_lane(a->arena, &image, layout->lane_low, a->file_bits);
    return image;
}

static Rom make_rom(const Arrangement *a, const Image *image) {
    const Layout *layout = a->layout;
    bool keeps_addresses =
        layout->format->address_bits && !layout->is_relative && !layout->part_depth;
    uint64_t first = first_cell(a, image), file_first = keeps_addresses ? first : 0;
    uint64_t end = layout->has_range ? MIN(layout->last, a->space->count - 1) + 1 : a->space->count;
    Rom rom = {
        .start = word_address(a, file_first),
        .fill = layout->fill_kind == FILL_ONES ? bit_mask(a->file_bits) : layout->fill,
        .byte_order = layout_byte_order(layout, a->space),
        .has_entry = a->space->has_entry && keeps_addresses && a->every == 1 && !layout->lane_bits,
        .entry = word_address(a, a->space->entry),
        .presets = a->space->presets,
    };
    rom.words = make_words(a, image_window(a->arena, image, first, end, file_first), rom.fill);
    rom.end = MAX(image_end(&rom.words), rom.start + layout->format->needs_a_word);
    return rom;
}

static bool fills_gaps(const Layout *layout, uint64_t padding) {
    if (!can_leave_gaps(layout->format))
        return true;
    if (layout->fill_kind != FILL_DEFAULT)
        return layout->fill_kind != FILL_NONE;
    return layout->depth || (layout->format->gaps == GAPS_FILLED && padding <= MAX_PADDING);
}

static void note_segments(const Arrangement *a, const Image *image) {
    enum { MOST_SHOWN = 4 };
    for (size_t i = 0; i < MIN(image->segments.count, MOST_SHOWN); i++)
        diag_note(a->diags, (Span){0}, "there are cells at 0x%" PRIX64 "..0x%" PRIX64,
                  image->segments.items[i].address, segment_end(&image->segments.items[i]) - 1);
}

static bool settle_size(const Arrangement *a, const Image *image, Rom *rom) {
    const Layout *layout = a->layout;
    const ImageFormat *format = layout->format;
    uint64_t needed = rom->end - rom->start;
    if (layout->depth && needed > layout->depth)
        return refuse(a, "its depth is %" PRIu64 " word%s; the program needs %" PRIu64,
                      layout->depth, plural(layout->depth), needed);
    uint64_t depth = MAX(needed, layout->depth);
    rom->end = rom->start + (layout->part_depth ? round_up(depth, layout->part_depth) : depth);

    uint64_t padding = needed - image_size(&rom->words);
    rom->fills_gaps = fills_gaps(layout, padding);
    if (rom->fills_gaps && format->gaps != GAPS_COUNTED && !layout->depth &&
        padding > MAX_PADDING) {
        refuse(a,
               "it would hold %" PRIu64 " words of padding; choose a part with `--range`, a "
               "format with addresses such as `ihex`, or allow it with `--depth %" PRIu64 "`",
               padding, needed);
        note_segments(a, image);
        return false;
    }
    uint64_t words = layout->part_depth ? layout->part_depth : rom->end;
    uint64_t addresses = words * (uint64_t)(format->counts_bytes ? bytes_in(a->file_bits) : 1);
    if (format->address_bits && addresses > (uint64_t)1 << format->address_bits)
        return refuse(a, "it reaches address 0x%" PRIX64 ", but the format `%s` ends at 0x%" PRIX64,
                      addresses - 1, format->name, bit_mask(format->address_bits));
    if (layout->part_depth && rom->end / layout->part_depth > MAX_PARTS)
        return refuse(a, "it would be split into %" PRIu64 " files; the limit is %d",
                      rom->end / layout->part_depth, MAX_PARTS);
    return true;
}

static Roms split(Arena *arena, const Rom *whole, uint64_t depth) {
    Roms parts = {0};
    for (uint64_t first = 0; first < MAX(whole->end, 1); first += depth) {
        Rom part = *whole;
        part.words = image_window(arena, &whole->words, first, first + depth, 0);
        part.end = depth;
        PUSH(arena, parts, part);
    }
    return parts;
}

Roms layout_arrange(Arena *arena, Diags *diags, const char *path, const Layout *layout,
                    const Space *space, const Image *image) {
    Arrangement a = {arena, diags, path, layout, space, .every = MAX(layout->every, 1)};
    a.word_bits = layout->word_bits ? layout->word_bits : space->cell_bits;
    a.file_bits = layout->lane_bits ? layout->lane_bits : a.word_bits;
    Roms roms = {0};
    if (!check_layout(&a))
        return roms;
    Rom rom = make_rom(&a, image);
    if (!settle_size(&a, image, &rom))
        return roms;
    if (layout->part_depth)
        return split(arena, &rom, layout->part_depth);
    PUSH(arena, roms, rom);
    return roms;
}
