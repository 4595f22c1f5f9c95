// The files of Verilog's $readmemh and $readmemb: words, and `@` with a word's address in hex.
#include "object/loader.h"

static void write_words(Writer *out, const Rom *rom, int base) {
    int bits = rom->words.cell_bits;
    uint64_t next = 0;
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);) {
        if (stretch.address != next) {
            write_char(out, '@');
            write_lower_hex(out, stretch.address, 1);
            write_char(out, '\n');
        }
        for (uint64_t i = 0; i < stretch.count; i++) {
            if (base == 16)
                write_lower_hex(out, stretch_word(rom, &stretch, i), hex_digits(bits));
            else
                write_binary(out, stretch_word(rom, &stretch, i), bits);
            write_char(out, '\n');
        }
        next = stretch.address + stretch.count;
    }
}

static bool starts_comment(const char *at) {
    return at[0] == '/' && (at[1] == '/' || at[1] == '*');
}

static const char *skip_comment(ImageLoader *loader, const char *at) {
    if (at[1] == '/')
        return strchrnul(at, '\n');
    const char *end = strstr(at + 2, "*/");
    if (!end)
        loader_error(loader, loader_span(loader, (Text){at, 2}), "this comment is not closed");
    return end ? end + 2 : at + strlen(at);
}

// $writememh gives `xx` for a word that was never set.
static bool is_unknown(Text word) {
    return strspn(word.start, "xXzZ") == word.length;
}

static void take_item(ImageLoader *loader, Text item, int base) {
    Span at = loader_span(loader, item);
    uint64_t value;
    if (item.start[0] == '@') {
        if (loader_read_number(loader, (Text){item.start + 1, item.length - 1}, 16, &value))
            loader_seek_word(loader, value, at);
    } else if (is_unknown(item)) {
        loader->address += loader->word_bits / loader->space->cell_bits;
    } else if (loader_read_number(loader, item, base, &value)) {
        loader_put_words(loader, value, 1, at);
    }
}

static void read_words(ImageLoader *loader, int base) {
    for (const char *at = loader->source->text.start; *at;) {
        const char *start = at;
        while (*at && *at != '\n' && !blank_length(at) && !starts_comment(at))
            at++;
        if (at > start)
            take_item(loader, text_between(start, at), base);
        else
            at = starts_comment(at) ? skip_comment(loader, at) : at + character_length(at);
    }
}

static void write_readmemh(Writer *out, const Rom *rom) {
    write_words(out, rom, 16);
}

static void write_readmemb(Writer *out, const Rom *rom) {
    write_words(out, rom, 2);
}

static void read_readmemh(ImageLoader *loader) {
    read_words(loader, 16);
}

static void read_readmemb(ImageLoader *loader) {
    read_words(loader, 2);
}

const ImageFormat readmemh_format = {
    .name = "readmemh",
    .endings = {".mem", ".memh", ".vmem", ".readmemh"},
    .gaps = GAPS_FILLED,
    .write = write_readmemh,
    .read = read_readmemh,
};

const ImageFormat readmemb_format = {
    .name = "readmemb",
    .endings = {".memb", ".readmemb"},
    .gaps = GAPS_FILLED,
    .write = write_readmemb,
    .read = read_readmemb,
};
