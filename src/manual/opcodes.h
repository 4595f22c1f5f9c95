// The opcode map: which instructions have each value of the bits that best tell them apart.
#pragma once

#include "manual/word.h"

enum { MAX_OPCODE_BITS = 8 };

typedef struct {
    FormUnit word;                  // the cells that every instruction's first unit has
    int bits;                       // of an opcode
    int positions[MAX_OPCODE_BITS]; // of each in the word, the lowest first
    Forms slots[1 << MAX_OPCODE_BITS];
    int free_count;
} OpcodeMap;

const OpcodeMap *opcode_map(Arena *arena, const Machine *machine);

// Where `count` bits of the opcode, from its bit `low` up, lie in the word: "14:12, 6:2".
void opcode_write_positions(Writer *out, const OpcodeMap *map, int low, int count);

// "0x08..0x0F, 0x15"
void opcode_write_free(Writer *out, const OpcodeMap *map);
