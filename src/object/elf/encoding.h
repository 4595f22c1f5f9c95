// What reading and writing ELF files agree on.
#pragma once

#include <libelf.h>

#include "object/elf.h"

enum { SEGMENT_MEMORY_SHIFT = 28 }; // a segment's memory is in the PF_MASKPROC bits of its flags

static inline unsigned byte_order_of(const ElfMachine *machine) {
    return machine->is_big_endian ? ELFDATA2MSB : ELFDATA2LSB;
}

static inline int cell_bits_in(const ElfMachine *machine, int memory) {
    return memory == NO_MEMORY ? 8 : machine->memories.items[memory].cell_bits;
}

static inline Elf_Type cell_type(int bits) {
    return bits <= 8 ? ELF_T_BYTE : bits <= 16 ? ELF_T_HALF : bits <= 32 ? ELF_T_WORD : ELF_T_XWORD;
}
