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

// SRecord takes a run only if it is short and of bytes, so a vast gap alone gets any other.
static uint64_t longest_run(const Rom *rom, const Stretch *stretch) {
    if (stretch->cells)
        return 1;
    return stretch->count > 0x10000 ? stretch->count : rom->words.cell_bits <= 8 ? 0x80 : 1;
}

static void write_mif(Writer *out, const Rom *rom) {
    write_format(out, "DEPTH = %" PRIu64 ";\nWIDTH = %d;\n", rom->end, rom->words.cell_bits);
    write_string(out, "ADDRESS_RADIX = HEX;\nDATA_RADIX = HEX;\nCONTENT BEGIN\n");
    for (Stretch stretch = {0}; rom_next_stretch(rom, &stretch);)
        for (uint64_t i = 0, count; i < stretch.count; i += count) {
            uint64_t address = stretch.address + i;
            count = MIN(longest_run(rom, &stretch), stretch.count - i);
            if (count > 1)
                write_format(out, "[%" PRIX64 "..%" PRIX64 "]", address, address + count - 1);
            else
                write_hex(out, address, 1);
            write_string(out, " : ");
            write_hex(out, stretch_word(rom, &stretch, i), hex_digits(rom->words.cell_bits));
            write_string(out, ";\n");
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
