// The memory initialisation files of FPGA vendors: Xilinx COE and Quartus MIF.
#include <inttypes.h>

#include "object/format.h"

static void write_coe(Writer *out, const Rom *rom) {
    write_string(out, "memory_initialization_radix=16;\nmemory_initialization_vector=\n");
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t i = 0; i < stretch.count; i++) {
            write_lower_hex(out, stretch_word(rom, &stretch, i), hex_digits(rom->words.cell_bits));
            write_string(out, stretch.address + i + 1 < rom->end ? ",\n" : ";\n");
        }
}

// SRecord misreads a run of words that are wider than a byte, so those get one only for a vast gap.
static bool is_worth_a_run(const Rom *rom, const Stretch *stretch) {
    return !stretch->cells && stretch->count > (rom->words.cell_bits <= 8 ? 1 : 0x10000);
}

static void write_mif(Writer *out, const Rom *rom) {
    write_format(out, "DEPTH = %" PRIu64 ";\nWIDTH = %d;\n", rom->end, rom->words.cell_bits);
    write_string(out, "ADDRESS_RADIX = HEX;\nDATA_RADIX = HEX;\nCONTENT BEGIN\n");
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);) {
        bool is_run = is_worth_a_run(rom, &stretch);
        for (uint64_t i = 0; i < (is_run ? 1 : stretch.count); i++) {
            if (is_run)
                write_format(out, "[%" PRIX64 "..%" PRIX64 "]", stretch.address,
                             stretch.address + stretch.count - 1);
            else
                write_hex(out, stretch.address + i, 1);
            write_string(out, " : ");
            write_hex(out, stretch_word(rom, &stretch, i), hex_digits(rom->words.cell_bits));
            write_string(out, ";\n");
        }
    }
    write_string(out, "END;\n");
}

const ImageFormat coe_format = {
    .name = "coe",
    .endings = {".coe"},
    .gaps = GAPS_SPELT_OUT,
    .needs_a_word = true,
    .write = write_coe,
};

const ImageFormat mif_format = {
    .name = "mif",
    .endings = {".mif"},
    .gaps = GAPS_COUNTED,
    .needs_a_word = true,
    .write = write_mif,
};
