// What the semantics of forms say and touch.
#pragma once

#include "isa/machine.h"

typedef struct {
    bool reads_parameter[MAX_PARAMETERS];
    bool reads_memory, writes_memory;
    IrVars written; // the registers that the form itself names, once for each assignment
} Usage;

Usage usage_of(Arena *arena, const Form *form);

// A form's semantics, or a pseudo-instruction's expansion, as the description writes them.
Text form_effect(Arena *arena, const Sources *sources, const Form *form);

// The forms from `first` up to the result come from one declaration.
size_t family_end(const Forms *forms, size_t first);
