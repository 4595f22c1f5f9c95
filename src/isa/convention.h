// A convention: what a compiler must be told about a machine, because no
// instruction's semantics say it.
#pragma once

#include "isa/machine.h"

enum { MIN_CONVENTION_REGISTERS = 3, MAX_CONVENTION_REGISTERS = 61, MAX_ACCUMULATORS = 8 };

// Holds compiled data where the description has no section for it.
#define GLOBALS_SECTION ".globals"

// A call of one of these stands for the convention's instruction.
#define ENABLER_NAME "__enable_interrupts"
#define DISABLER_NAME "__disable_interrupts"

typedef VEC(const Register *) RegisterList;

// Assembly that compiled programs take as it is. The first two begin a program, and the rest are
// routines.
typedef enum {
    TEXT_HEADER,
    TEXT_START,
    TEXT_PUT,
    TEXT_GET,
    TEXT_HALT,
    TEXT_MULTIPLY, // from here on, operations on two words
    TEXT_DIVIDE,
    TEXT_REMAINDER,
    TEXT_SIGNED_DIVIDE,
    TEXT_SIGNED_REMAINDER,
    TEXT_COUNT
} ConventionText;

typedef struct {
    const char *words; // after `code for`
    const char *label; // of a routine
    IrOp op;
} TextMeaning;

extern const TextMeaning text_meanings[TEXT_COUNT];

// For a machine with too few registers: cells of memory that serve as such.
typedef struct {
    int word_bits; // of each; 0 if the convention has none
    uint64_t first, last;
    uint64_t stack_end; // of the stack in software, which grows down from there
    Strings avoided;    // mnemonics
} VirtualRegisters;

struct Convention {
    RegisterList registers; // free for compiled code, the preferred first; of one width
    const Register *stack_pointer;
    const Register *link; // takes the return address of a call; NULL if the stack does

    // The ABI. These registers are among those above.
    RegisterList arguments, results, preserved;
    const Register *frame_pointer; // NULL: any will do
    uint64_t stack_alignment;      // at calls, in cells; 0: as C needs it
    bool splits_arguments;         // a wide one may start in a register and end on the stack
    bool has_unnamed_in_registers;
    const Form *interrupt_return, *interrupt_enabler, *interrupt_disabler; // or NULL
    const char *header; // not NULL: including it gives SSL the provided numbers as macros

    bool sets_stack_pointer; // at the start of a program
    uint64_t stack_start;
    uint64_t stack_size; // 0: it has no limit of its own

    const Memory *memory; // of the globals and the stack
    uint64_t first_global, last_global;
    bool has_read_only_image;
    bool starts_dirty; // the memory may hold anything at the start
    VirtualRegisters virtuals;
    Span texts[TEXT_COUNT];
    Span span;

    // Programs that are written in some format may have a convention of their own.
    const Convention *variant; // the next such, or NULL
    const char *format;
    bool has_origin;
    uint64_t origin;
};

static inline bool has_virtual_registers(const Convention *convention) {
    return convention->virtuals.word_bits;
}
