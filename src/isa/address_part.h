// The part of an address that one operand takes, where no operand can take it all.
#pragma once

#include "base/bits.h"

// A zeroed one is the whole address.
typedef struct {
    uint64_t rounding; // added first, to make up for lower parts that have a sign
    uint8_t shift;     // then that many low bits are dropped,
    uint8_t bits;      // and that many are kept; 0: all
    bool is_signed;    // the highest of those is a sign
} AddressPart;

static inline bool address_part_is_whole(AddressPart part) {
    return !part.rounding && !part.shift && !part.bits;
}

static inline bool address_parts_agree(AddressPart a, AddressPart b) {
    return a.rounding == b.rounding && a.shift == b.shift && a.bits == b.bits &&
           a.is_signed == b.is_signed;
}

static inline int64_t address_part_of(AddressPart part, int64_t address) {
    int64_t shifted = (int64_t)((uint64_t)address + part.rounding) >> part.shift;
    if (!part.bits)
        return shifted;
    return part.is_signed ? sign_extend((uint64_t)shifted, part.bits)
                          : (int64_t)((uint64_t)shifted & bit_mask(part.bits));
}
