// The habits that a virtual machine's 6502 code keeps, and where its description puts things.
// docs/vm.md lists the names that a description must have.
#pragma once

#include "isa/hosting.h"
#include "isa/instruction.h"

enum {
    PAGE = 0x100,
    STACK_PAGE = 0x100,
    MEMORY_BYTES = 0x10000,
    TEMPORARY_BYTES = 3,
    BYTE_VALUES = 256,
};

typedef struct {
    const char *name; // of the constant that gives its start
    uint32_t start, size;
} Area;

typedef struct {
    const Machine *machine, *host;
    const Register *stack_pointer; // the machine's, which stands for the host's
    uint32_t rptr, pptr, cstack, iptr, iptr_offset, temporaries, rstack_top;
    Area zero_page, runtime, translated;
    const Form *forms[BYTE_VALUES]; // without the prefix, by their first byte
    int opcode_count;               // one more than the last of those
    int opcode_room;                // how many there could be
} Abi;

// NULL if it reported that the machine is no such one.
const Abi *abi_of(Arena *arena, Diags *diags, const Machine *machine);

static inline bool area_holds(Area area, uint64_t address) {
    return address - area.start < area.size;
}

// Whether any assembler takes it as a label.
static inline bool is_plain_name(const char *name) {
    const char *at = name;
    while (is_name_char(*at))
        at++;
    return is_name_start(*name) && !*at;
}

// Whether `byte` is the first of those that lead to its form.
static inline bool starts_form(const Abi *abi, int byte) {
    return abi->forms[byte] && abi->forms[byte]->fixed[0] == (uint64_t)byte;
}
