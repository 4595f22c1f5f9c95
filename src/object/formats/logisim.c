// The memory images of Logisim, Logisim-evolution and Digital.
#include "object/loader.h"

enum { WORDS_IN_LINE = 8, SHORTEST_RUN = 4 };

static const char RAW[] = "v2.0 raw", ADDRESSED[] = "v3.0 hex words addressed",
                  PLAIN[] = "v3.0 hex words plain";

static void write_raw(Writer *out, const Rom *rom) {
    write_string(out, RAW);
    uint64_t items = 0;
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t i = 0, repeats; i < stretch.count; i += repeats) {
            write_char(out, items++ % WORDS_IN_LINE ? ' ' : '\n');
            repeats = stretch_repeats(&stretch, i);
            if (repeats >= SHORTEST_RUN) {
                write_unsigned(out, repeats);
                write_char(out, '*');
            } else {
                repeats = 1;
            }
            write_lower_hex(out, stretch_word(rom, &stretch, i), 1);
        }
    write_char(out, '\n');
}

static void write_addressed(Writer *out, const Rom *rom) {
    write_string(out, ADDRESSED);
    int address_digits = hex_digits(bits_needed(MAX(rom->end, 1) - 1));
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t i = 0; i < stretch.count; i++) {
            if (i % WORDS_IN_LINE == 0) {
                write_char(out, '\n');
                write_lower_hex(out, stretch.address + i, address_digits);
                write_char(out, ':');
            }
            write_char(out, ' ');
            write_lower_hex(out, stretch_word(rom, &stretch, i), hex_digits(rom->words.cell_bits));
        }
    write_char(out, '\n');
}

static bool read_hex(ImageLoader *loader, Text digits, uint64_t *value) {
    if (digits.length > 2 && text_is_any_case((Text){digits.start, 2}, "0x"))
        digits = (Text){digits.start + 2, digits.length - 2};
    return loader_read_number(loader, digits, 16, value);
}

// A word, or `COUNT*WORD`.
static void take_words(ImageLoader *loader, Text item) {
    const char *star = memchr(item.start, '*', item.length), *end = item.start + item.length;
    uint64_t count = 1, word;
    if (star && !loader_read_number(loader, text_between(item.start, star), 10, &count))
        return;
    if (read_hex(loader, star ? text_between(star + 1, end) : item, &word))
        loader_put_words(loader, word, count, loader_span(loader, item));
}

static Text next_item(const char **at, const char *end) {
    while (*at < end && blank_length(*at))
        *at += blank_length(*at);
    const char *start = *at;
    while (*at < end && !blank_length(*at))
        ++*at;
    return text_between(start, *at);
}

static void take_line(ImageLoader *loader, Text line, bool is_addressed) {
    const char *at = line.start, *end = at + strcspn(at, "#\r\n");
    if (is_addressed && at < end) {
        Text item = next_item(&at, end);
        uint64_t address;
        item.length -= item.start[item.length - 1] == ':';
        if (read_hex(loader, item, &address))
            loader_seek_word(loader, address, loader_span(loader, item));
        at += strspn(at, " \t");
        const char *remark = memmem(at, (size_t)(end - at), "  ", 2); // as in a hex dump
        end = remark ? remark : end;
    }
    for (Text item; (item = next_item(&at, end)).length;)
        take_words(loader, item);
}

static void read_logisim(ImageLoader *loader) {
    Text line = {0};
    Span at = loader_next_line(loader, &line) ? loader_span(loader, line) : (Span){0};
    bool is_addressed = text_is(line, ADDRESSED);
    if (!is_addressed && !text_is(line, RAW) && !text_is(line, PLAIN)) {
        loader_error(loader, at, "expected `%s`, `%s` or `%s`", RAW, ADDRESSED, PLAIN);
        return;
    }
    while (loader_next_line(loader, &line))
        take_line(loader, line, is_addressed);
}

const ImageFormat logisim_format = {
    .name = "logisim",
    .endings = {".logisim"},
    .gaps = GAPS_COUNTED,
    .write = write_raw,
    .read = read_logisim,
};

const ImageFormat logisim3_format = {
    .name = "logisim3",
    .endings = {".logisim"},
    .gaps = GAPS_LEFT_OUT,
    .write = write_addressed,
    .read = read_logisim,
};
