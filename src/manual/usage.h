// What the semantics of forms say and touch.
#pragma once

#include "isa/machine.h"

typedef struct {
    bool reads_parameter[MAX_PARAMETERS];
    bool reads_memory, writes_memory;
    bool *writes_register; // by index; only where the form itself names it
} Usage;

Usage usage_new(Arena *arena, const Machine *machine);
void usage_add(Usage *usage, const Form *form);

// A form's semantics, or a pseudo-instruction's expansion, as the description writes them.
Text form_effect(Arena *arena, const Sources *sources, const Form *form);

// The forms from `first` up to the result come from one declaration.
size_t family_end(const Forms *forms, size_t first);
