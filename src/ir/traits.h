// What passes on the SSA form may know of the machine that will run it.
#pragma once

#include "ir/ir.h"

typedef struct {
    int word_bits;
    int register_count;
    bool is_big_endian;
    bool keeps_whole_values; // the back end takes any width, and cuts values into words itself

    // Of an operation on words in registers, where an addition costs `costs[IR_ADD]`.
    // 0: the back end cannot do it without a loop or a call.
    int costs[IR_OP_COUNT];
    bool lacks_right_shift; // otherwise it can do every shift by a constant

    // The constants that an operation, or a test with its branch, takes with no further
    // instruction.
    struct {
        int64_t least, greatest;
    } immediates[IR_OP_COUNT];

    uint64_t access_widths; // bit n - 1 is set if n bits can be loaded and stored
    bool needs_alignment;
    int64_t least_offset, greatest_offset; // that an access adds to a register for nothing
    bool adds_index;                       // an access can add two registers
    bool has_jump_tables;                  // a dense switch of some size is best left whole

    // By service: the widest number that the machine prints or reads by itself; 0 if none.
    int served_bits[IR_INPUT_NUMBER + 1];
} Traits;
