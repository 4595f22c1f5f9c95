// What the two steps of a `microcode` block share: parsing it, and filling the control ROM.
#pragma once

#include "isa/load/loader.h"
#include "isa/microcode.h"

// Steps as they were written. They are read for each use, since `operands` depends on the form.
typedef struct {
    const Token *at, *end;
} Script;

typedef struct {
    const Token *name; // a string
    bool is_operand, is_used;
    uint64_t mask, value; // of its `when`
    Script script;
} Rule;

typedef struct {
    Loader *loader;
    Microcode *microcode;
    Span span;
    Map signals, sequences;
    uint64_t taken_bits, group_count;
    int step_bits;
    VEC(Rule) rules;
    Index instruction_rules, operand_rules; // by what lies between their quotes
    size_t words_read;
    Script fetch, end, otherwise;
} Author;

// Tokens with no blank between them, such as `PC+` or `>MAR`. In a step, it may hold `=`.
Text read_word(Parser *p, bool takes_equals);

// Fails the parser if there is none.
ControlSignal *find_signal(Parser *p, const Author *a, Text name);

// control_rom.c
void fill_control_rom(Author *a);
