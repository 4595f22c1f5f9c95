// Turns semantics into 6502 assembly: one instruction's, for a handler, or a program's.
#pragma once

#include "vm/translate/flow.h"

// The text of a handler, whose own labels start with `label`. Empty after an error.
const char *compile_handler(Arena *arena, Diags *diags, const Abi *abi, const Form *form,
                            const char *label);

// The bytes at the label `scratch` that two such texts use. The second may be NULL.
int scratch_needed(const char *first, const char *second);

// Where the interpreter may hand over: a handler for an opcode that is put in the site's place.
typedef struct {
    const Site *site;
    const char *label;
} Entry;

typedef struct {
    const char *text; // it needs `write_exit`'s
    uint32_t size;
    VEC(Entry) entries; // the most needed first
} Translation;

// Translates the sites that are `is_chosen`.
Translation translate_program(Arena *arena, const Flow *flow);

// Makes one instruction of `count` in a row.
Translation translate_run(Arena *arena, const Flow *flow, const Site *first, size_t count);

// The code by which translations go back to the interpreter.
void write_exit(Writer *out);
