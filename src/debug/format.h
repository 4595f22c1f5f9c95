// Values and types as text, much as gdb writes them.
#pragma once

#include "debug/value.h"

enum { MAX_ELEMENTS = 200, MAX_VALUE_TEXT = 8192 }; // what is beyond either becomes `...`

#define FORMAT_LETTERS "xdutocafz"

// `format` is one of those letters, or 0. A part that cannot be read says so in the text; if it is
// the whole, that is also the evaluation's problem.
const char *value_text(Evaluation *e, Value value, char format);

const char *type_text(Arena *arena, const DebugType *type);

// With the members of a structure, a union or an enumeration.
const char *type_text_in_full(Arena *arena, const DebugType *type);

// As in `0x0012 <loop+3>`.
void write_address(Writer *out, const Debugger *d, Space space, uint64_t address);

// In quotes, up to a zero or `most` characters. Gives how many it has passed.
uint64_t write_string_at(Evaluation *e, Writer *out, Value first, uint64_t most);
