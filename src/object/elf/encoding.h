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

// A local symbol's visibility means nothing to other tools, so it marks a label within a function.
static inline unsigned char visibility_of(bool is_inner, bool is_global) {
    return is_inner && !is_global ? STV_INTERNAL : STV_DEFAULT;
}

static inline bool is_inner_label(const Elf32_Sym *symbol) {
    return ELF32_ST_VISIBILITY(symbol->st_other) == STV_INTERNAL &&
           ELF32_ST_TYPE(symbol->st_info) == STT_NOTYPE &&
           ELF32_ST_BIND(symbol->st_info) == STB_LOCAL;
}

static inline Elf_Type cell_type(int bits) {
    return bits <= 8 ? ELF_T_BYTE : bits <= 16 ? ELF_T_HALF : bits <= 32 ? ELF_T_WORD : ELF_T_XWORD;
}
