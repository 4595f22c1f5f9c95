// Hosts whose instructions also look at the data that they use. A runtime that is fitted to a
// program rests on assumptions about its pointers: one such host finds out what may be assumed, and
// the other stops a run that breaks it. Neither counts further cycles.
#pragma once

#include "vm/abi.h"

typedef struct {
    const Machine *machine;
    // These have a cell for each address.
    const Memory *fetches; // how often it was read as bytecode, which is by way of `iptr`
    const Memory *touches; // 1 if it was read or written otherwise; not kept in the first two pages
} WatchingHost;

WatchingHost watching_host(Arena *arena, const Abi *abi);

// What may not be done to a byte.
enum {
    NO_READS = 1,
    NO_WRITES = 2,
    NO_POINTER_WRITES = 4,      // the runtime changes its own code, but never so
    NO_TRANSLATED_POINTERS = 8, // from translated code, which keeps that state elsewhere
};

#define GUARD_FAULT "translation_broken"

// `bans` has those bits for each address. Breaking one is the fault GUARD_FAULT.
const Machine *guarding_host(Arena *arena, const Abi *abi, const uint64_t *bans, Area translated);
