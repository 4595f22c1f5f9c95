// Where a value is while host code runs.
#pragma once

#include "sim/state.h"

enum { NO_REGISTER = -1 };

typedef enum { IN_REGISTER, IN_SLOT, IN_CONSTANT } PlaceKind;

// It is small, so that it is passed in registers.
typedef struct {
    uint8_t kind, reg;
    Slot slot;
    uint64_t constant;
} Place;

// Writes a copy, which must leave the host's condition codes alone.
typedef void CopyWriter(void *context, Place to, Place from);

static inline Place in_register(int reg) {
    return (Place){IN_REGISTER, .reg = (uint8_t)reg};
}

static inline Place in_slot(Slot slot) {
    return (Place){IN_SLOT, .slot = slot};
}

static inline Place in_constant(uint64_t constant) {
    return (Place){IN_CONSTANT, .constant = constant};
}

static inline bool is_in(Place place, int reg) {
    return place.kind == IN_REGISTER && place.reg == reg;
}
