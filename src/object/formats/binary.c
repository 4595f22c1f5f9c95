// Raw bytes: plain, with no bits between the words, or after a load address.
#include "object/loader.h"

static void write_bin(Writer *out, const Rom *rom) {
    enum { CHUNK = 4096 }; // in words; keeps a streaming writer's buffer small
    size_t size = (size_t)bytes_in(rom->words.cell_bits);
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t first = 0; first < stretch.count; first += CHUNK) {
            size_t count = MIN(stretch.count - first, CHUNK);
            uint8_t *bytes = (uint8_t *)writer_claim(out, count * size);
            if (size == 1 && stretch.cells)
                memcpy(bytes, (const uint8_t *)stretch.cells->data + first, count);
            else
                for (size_t i = 0; i < count; i++)
                    rom_word_bytes(rom, stretch_word(rom, &stretch, first + i), bytes + i * size);
        }
}

static void read_bin(ImageLoader *loader) {
    loader_put_bytes(loader, (const uint8_t *)loader->file.bytes, loader->file.size, (Span){0});
}

// Little-endian streams fill each byte from its low bit; the others from its high bit.
static void write_packed(Writer *out, const Rom *rom) {
    int bits = rom->words.cell_bits, held = 0;
    bool is_low_first = rom->byte_order == ORDER_LITTLE;
    UnsignedWide pending = 0;
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t i = 0; i < stretch.count; i++) {
            UnsignedWide word = stretch_word(rom, &stretch, i) & bit_mask(bits);
            pending = is_low_first ? pending | word << held : pending << bits | word;
            for (held += bits; held >= 8; held -= 8) {
                write_char(out, (char)(is_low_first ? pending : pending >> (held - 8)));
                pending >>= is_low_first ? 8 : 0;
            }
        }
    if (held)
        write_char(out, (char)(is_low_first ? pending : pending << (8 - held)));
}

static void write_prg(Writer *out, const Rom *rom) {
    write_char(out, (char)rom->start);
    write_char(out, (char)(rom->start >> 8));
    write_bin(out, rom);
}

static void read_prg(ImageLoader *loader) {
    const uint8_t *bytes = (const uint8_t *)loader->file.bytes;
    if (loader->file.size < 2) {
        loader_error(loader, (Span){0}, "it is too short to hold a load address");
        return;
    }
    uint64_t address = bytes[0] | (uint64_t)bytes[1] << 8;
    loader_seek_word(loader, address, (Span){0});
    loader_set_entry(loader, address);
    loader_put_bytes(loader, bytes + 2, loader->file.size - 2, (Span){0});
}

const ImageFormat bin_format = {
    .name = "bin",
    .endings = {".bin", ".rom", ".img"},
    .gaps = GAPS_SPELT_OUT,
    .holds_bytes = true,
    .is_binary = true,
    .write = write_bin,
    .read = read_bin,
};

const ImageFormat packed_format = {
    .name = "packed",
    .endings = {".bin"},
    .gaps = GAPS_SPELT_OUT,
    .holds_bytes = true,
    .is_binary = true,
    .write = write_packed,
};

const ImageFormat prg_format = {
    .name = "prg",
    .endings = {".prg"},
    .gaps = GAPS_AFTER_FIRST,
    .holds_bytes = true,
    .is_binary = true,
    .address_bits = 16,
    .write = write_prg,
    .read = read_prg,
};
