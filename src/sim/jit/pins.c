#include "sim/jit/pins.h"

enum {
    FIRST_REVIEW = 8, // samples until the choice is looked at again; they double up to the last
    LAST_REVIEW = 512,
    // A sample stands for a slice of the run. So few translated steps for each keep the cost of
    // translating again small.
    STEPS_PER_SAMPLE = 2,
    WORTHWHILE_GAIN = 16, // one part in so many
    // A host register that no pin takes holds temporaries, and is worth one part in so many of all
    // uses.
    SPARE_SHARE = 40,
    WEIGHT_SCALE = 1024,
};

PinProfile pin_profile_new(Arena *arena, const Machine *machine, int pin_count) {
    return (PinProfile){machine, pin_count, NEW_ARRAY(arena, uint64_t, machine->registers.count),
                        .next_review = FIRST_REVIEW};
}

void pin_profile_sample(PinProfile *profile, const uint8_t *uses, size_t steps) {
    for (size_t i = 0; i < profile->machine->registers.count; i++)
        profile->weights[i] += (uint64_t)uses[i] * WEIGHT_SCALE / steps;
    profile->samples++;
}

static bool can_be_pinned(const Machine *machine, const Register *reg) {
    return reg != machine->pc && !reg->is_indexed && !reg->var.is_fixed &&
           !is_flag_slot(machine, reg->var.index);
}

// It is 0 until there are enough samples to tell what is little used.
static uint64_t spare_weight(const PinProfile *profile) {
    uint64_t total = 0;
    for (size_t i = 0; i < profile->machine->registers.count; i++)
        total += can_be_pinned(profile->machine, profile->machine->registers.items[i])
                     ? profile->weights[i]
                     : 0;
    return profile->next_review > FIRST_REVIEW ? total / SPARE_SHARE : 0;
}

Pins pin_profile_choice(const PinProfile *profile) {
    const uint64_t *weights = profile->weights;
    uint64_t least = spare_weight(profile);
    Pins pins = {0};
    EACH (reg, profile->machine->registers) {
        Slot slot = (*reg)->var.index;
        if (!can_be_pinned(profile->machine, *reg) || weights[slot] < least ||
            (*reg == profile->machine->clock && !weights[slot]))
            continue;
        int at = pins.count;
        for (; at > 0 && weights[pins.slots[at - 1]] < weights[slot]; at--)
            pins.slots[at] = pins.slots[at - 1];
        pins.slots[at] = slot;
        pins.count += pins.count < profile->pin_count;
    }
    return pins;
}

static uint64_t weight_of(const PinProfile *profile, const Pins *pins) {
    uint64_t weight = (uint64_t)(profile->pin_count - pins->count) * spare_weight(profile);
    for (int i = 0; i < pins->count; i++)
        weight += profile->weights[pins->slots[i]];
    return weight;
}

bool pin_profile_calls_for_change(PinProfile *profile, const Pins *current,
                                  size_t translated_steps) {
    if (profile->samples < MAX(profile->next_review, translated_steps / STEPS_PER_SAMPLE))
        return false;
    profile->samples = 0;
    profile->next_review = MIN(2 * profile->next_review, LAST_REVIEW);
    Pins best = pin_profile_choice(profile);
    uint64_t now = weight_of(profile, current), then = weight_of(profile, &best);
    for (size_t i = 0; i < profile->machine->registers.count; i++)
        profile->weights[i] /= 2;
    return then > now + now / WORTHWHILE_GAIN;
}
