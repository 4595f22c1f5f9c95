// The blocks that have been translated, and the links between them.
#pragma once

#include "sim/jit/code_cache.h"

typedef struct {
    int site; // where it starts
    const char *code;
    Decoded **instructions;
    size_t instruction_count;
    const uint8_t *uses;
} Translation;

// A jump from one block to a site.
typedef struct Link {
    const char *code;
    const Translation *source;
    struct Link *next; // to the same site
} Link;

// A place that translated code jumps to.
typedef struct {
    Point point;
    const Translation *translation; // that starts here, or NULL
    Link *links;
    // A linked site between instructions is shared. Any other belongs to one exit.
    const Translation *source;
    int number;
    bool is_linked : 1; // otherwise it never has a translation
    bool is_wrong_guess : 1;
    uint8_t depth : 6; // how many blocks that start within this instruction lead here
    uint8_t steps;     // of the source that are complete here
    uint16_t runs;     // how often the interpreter has gone on from here
} Site;

// Start with the first four members set, and the linkage's machine, state and table.
typedef struct {
    const Host *host;
    CodeCache cache;
    Linkage linkage;
    Arena *arena; // of all that follows

    bool is_begun;
    Writer code; // on its way into the cache
    VEC(Site *) sites;
    AddressMap sites_by_address;
    VEC(Translation *) list;
    size_t instruction_count; // of all that were added
} Translations;

// Begins an empty set with these pins.
void translations_begin(Translations *t, Pins pins);

// Drops everything, sites too.
void translations_end(Translations *t);

// Translates a block that starts at `site`, or if that is NULL, with its first
// instruction. Returns false if there is no room.
bool translations_add(Translations *t, Arena *scratch, Block *block, Site *site);

// Drops one, unless that has been done.
void translations_drop(Translations *t, const Translation *translation);

// Drops those with a stale instruction.
void translations_drop_stale(Translations *t);

// Lets the code that has been added or changed run, which none may before. If that fails,
// everything is dropped.
void translations_publish(Translations *t);

// In the child of a fork, drops everything: the parent goes on writing to that code.
void translations_leave_parent(Translations *t);

// The translation that starts at an address, or its code; NULL if there is none.
const Translation *translations_find(const Translations *t, uint64_t address);
const void *translations_find_code(Translations *t, uint64_t address);
