// 6502 code as a list of lines, which can still be tidied.
#pragma once

#include "vm/abi.h"

// Addresses from here on are temporaries, which get their places when an instruction is complete.
enum { FIRST_TEMPORARY = MEMORY_BYTES };

typedef enum { LINE_GONE, LINE_PLAIN, LINE_LABEL, LINE_BRANCH, LINE_JUMP } LineKind;

typedef struct {
    LineKind kind;
    const char *operation, *operand; // the operand may be NULL
    int label;
    int temporary; // not 0: the operand
    int size;
} Line;

typedef struct {
    Arena *arena;
    const char *prefix; // of the labels that are made now
    VEC(Line) lines;
    Strings labels; // the prefix of each
} Listing;

static inline int new_label(Listing *listing) {
    PUSH(listing->arena, listing->labels, listing->prefix);
    return (int)listing->labels.count - 1;
}

const char *label_name(const Listing *listing, int label);

// Gives places to the temporaries of the lines from `first` on, and drops stores to unread ones.
void place_temporaries(Listing *listing, const Abi *abi, size_t first, bool uses_pointer);

// Shortens jumps, lengthens branches that do not reach, and gives the text.
const char *listing_text(Listing *listing, uint32_t *size);
