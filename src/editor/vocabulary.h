// The words of a machine's assembly.
#pragma once

#include "isa/dialect.h"

typedef struct {
    const char *text;
    const Form *form; // the first that has it
} Mnemonic;

typedef struct {
    const char *text;
    const OperandType *type; // likewise
} OperandWord;

// Each text comes once.
typedef struct {
    VEC(Mnemonic) mnemonics; // with operands inside them spelt out: `jnz` of `j{condition}`
    VEC(OperandWord) operands;
} Vocabulary;

Vocabulary vocabulary_of(Arena *arena, const Machine *machine, const Dialect *dialect);
