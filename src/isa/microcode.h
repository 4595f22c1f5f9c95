// A machine's microcode: the contents of its control ROM. docs/microcode.md has the language.
#pragma once

#include "isa/machine.h"

enum { MAX_ROM_ADDRESS_BITS = 20 };

// One value of a field of the control word. A plain signal is a field of one bit.
typedef struct {
    const char *name;
    uint64_t mask, value;
    uint64_t groups; // a bit for each `exclusive` that names it
} ControlSignal;

typedef struct {
    uint64_t mask, value; // of the control word
    VEC(const ControlSignal *) signals;
} MicroStep;

typedef VEC(MicroStep) MicroSteps;

// Bits of the opcode, of the step counter or of an input, in the ROM's address.
typedef struct {
    enum { PART_OPCODE, PART_STEP, PART_INPUT, PART_UNUSED } kind;
    const char *name;
    int low, bits, place;
} RomPart;

// What an instruction does while the inputs `mask` of the ROM's address are as in `value`.
typedef struct {
    uint64_t mask, value;
    MicroSteps steps;
} MicroVariant;

typedef struct {
    const Form *form;           // NULL: an opcode that has none
    VEC(MicroVariant) variants; // the first that fits applies, and one does
} MicroRoutine;

struct Microcode {
    int word_bits, address_bits;
    VEC(RomPart) parts;
    uint64_t idle;                  // the word with no signal
    uint64_t opcode_mask;           // the bits of an instruction's first cell that the ROM sees
    const MicroRoutine **by_opcode; // by those bits, moved together
    uint64_t opcode_count;
    // Where it does not fit the instructions. Only a ROM needs those mended, so a description that
    // extends this one may add instructions and leave the microcode alone.
    VEC(Remark) misfits;
};

// The bits `mask` of `value`, moved together.
uint64_t gathered_bits(uint64_t value, uint64_t mask);

uint64_t microcode_word(const Microcode *microcode, uint64_t address);

static inline uint64_t micro_step_word(const Microcode *microcode, const MicroStep *step) {
    return (microcode->idle & ~step->mask) | step->value;
}

// A line for each step of each routine.
void microcode_write_table(Writer *out, const Machine *machine);
