// Images as source code: an array in C, or a package in VHDL.
#include <inttypes.h>

#include "object/format.h"

// `rom`, then each run of letters and digits after one `_`: no keyword, and legal in both.
static void write_identifier(Writer *out, const char *name) {
    write_string(out, "rom");
    bool is_in_word = false;
    for (; *name; name++) {
        bool is_kept = digit_value(*name) < 36;
        if (is_kept && !is_in_word)
            write_char(out, '_');
        if (is_kept)
            write_char(out, *name);
        is_in_word = is_kept;
    }
}

static void write_c(Writer *out, const Rom *rom) {
    int bits = rom->words.cell_bits;
    uint64_t words_in_line = bits <= 16 ? 8 : 4;
    write_format(out, "#include <stdint.h>\n\nconst uint%zu_t ", 8 * cell_size(bits));
    write_identifier(out, rom->name);
    write_format(out, "[%" PRIu64 "] = {", rom->end);
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t i = 0; i < stretch.count; i++) {
            write_string(out, (stretch.address + i) % words_in_line ? " 0x" : "\n    0x");
            write_hex(out, stretch_word(rom, &stretch, i), hex_digits(bits));
            write_char(out, ',');
        }
    write_string(out, "\n};\n");
}

// Before VHDL-2008 a hex literal has four bits for each digit.
static void write_vector(Writer *out, uint64_t word, int bits) {
    write_string(out, bits % 4 ? "\"" : "x\"");
    if (bits % 4)
        write_binary(out, word, bits);
    else
        write_hex(out, word, bits / 4);
    write_char(out, '"');
}

static void write_vhdl(Writer *out, const Rom *rom) {
    int bits = rom->words.cell_bits;
    write_string(out, "library ieee;\nuse ieee.std_logic_1164.all;\n\npackage ");
    write_identifier(out, rom->name);
    write_format(out,
                 " is\n    type words is array (0 to %" PRIu64
                 ") of std_logic_vector(%d downto 0);\n"
                 "    constant contents : words := (\n",
                 rom->end - 1, bits - 1);
    EACH (segment, rom->words.segments)
        for (size_t i = 0; i < segment->cells.count; i++) {
            write_string(out, "        ");
            write_unsigned(out, segment->address + i);
            write_string(out, " => ");
            write_vector(out, cells_get(&segment->cells, i), bits);
            write_string(out, ",\n");
        }
    write_string(out, "        others => ");
    write_vector(out, rom->fill, bits);
    write_string(out, "\n    );\nend package;\n");
}

const ImageFormat c_format = {
    .name = "c",
    .endings = {".c", ".h"},
    .gaps = GAPS_SPELT_OUT,
    .needs_a_word = true,
    .write = write_c,
};

const ImageFormat vhdl_format = {
    .name = "vhdl",
    .endings = {".vhd", ".vhdl"},
    .gaps = GAPS_COUNTED,
    .needs_a_word = true,
    .write = write_vhdl,
};
