// Chooses the registers that live in host registers, from samples of what is running.
#pragma once

#include "sim/jit/host.h"

typedef struct {
    const Machine *machine;
    int pin_count;
    uint64_t *weights; // of each register
    uint64_t samples, next_review;
} PinProfile;

PinProfile pin_profile_new(Arena *arena, const Machine *machine, int pin_count);

// Takes it that a block with these uses of the registers was found running.
void pin_profile_sample(PinProfile *profile, const uint8_t *uses, size_t steps);

Pins pin_profile_choice(const PinProfile *profile);

// Now and then, says that another choice is worth translating so many steps again.
bool pin_profile_calls_for_change(PinProfile *profile, const Pins *current,
                                  size_t translated_steps);
