// The runtime: the 6502 program that runs a virtual machine's bytecode. It is put together as
// source, from the description's routines and handlers, and then assembled.
#pragma once

#include "object/object.h"
#include "vm/abi.h"

// A zeroed one is the whole runtime, built for speed.
typedef struct {
    bool is_small;
    bool shares_dispatch;           // even if it is not small
    bool has_room_for_opcodes;      // its table has an entry for each that there could be
    bool drops_entry_points;        // the routines that are there for programs
    bool drops[BYTE_VALUES];        // handlers, by their opcodes
    const char *added[BYTE_VALUES]; // the label in `translated` for each further opcode
    const char *start;              // source of the code that starts a program; may be NULL
    const char *translated;         // likewise
    bool keeps_translated_apart;    // in the area for it
} RuntimePlan;

typedef struct {
    Text source;
    const Object *object;
    uint32_t size; // with the translated code, without that which starts a program
    Area translated;
    bool shares_dispatch;
    uint32_t end; // of all that lies in the runtime's area
} Runtime;

// NULL if it reported an error. It does not check that the runtime fits.
const Runtime *runtime_assemble(Arena *arena, Diags *diags, const Abi *abi,
                                const RuntimePlan *plan);

// The same, but it puts translated code apart and shares the dispatch if need be, and reports an
// area that overflows.
const Runtime *runtime_build(Arena *arena, Diags *diags, const Abi *abi, RuntimePlan plan);

// 0 if there is no such label.
uint32_t runtime_label(const Runtime *runtime, const char *name);

// Adds each name in some assembly, but for those in comments.
void collect_words(Arena *arena, Text assembly, Map *words);
