// An instruction as a value: a form and its operands. Encoding, decoding and
// printing all follow from the form's one statement of its bits.
#pragma once

#include "isa/machine.h"

typedef struct {
    const Form *form;
    Wide operands[MAX_FIELDS]; // numbers as they are written; the codes of names; sets as masks
} Instruction;

// The address of an instruction and of the one after it.
typedef struct {
    uint64_t here, next;
} Position;

static inline Position position_at(const Machine *machine, uint64_t address, int length) {
    return (Position){address, (address + (uint64_t)length) & bit_mask(machine->pc_bits)};
}

typedef enum {
    FIT_OK,
    FIT_OUT_OF_RANGE,
    FIT_MISALIGNED,
    FIT_CONDITION, // the form's `when` does not hold
    FIT_CARVED,    // the cells would be those of a more specific form
} Fit;

// How far a number lies from its field's anchor and bias; wrapped, if that brings it in range.
Wide field_offset(const Field *field, Wide value, Position at);

// What a value is stored as, if it can be.
Fit field_store(const Field *field, Wide value, Position at, uint64_t *stored);

// The value that stored bits stand for. False if they stand for none.
bool field_recover(const Field *field, uint64_t stored, Position at, Wide *value);

typedef struct {
    Fit fit;
    int field;         // the operand at fault, or -1
    const Form *other; // FIT_CARVED: whose cells they would be
} Verdict;

// Replaces the bits of one field in a form's cells.
void form_place_field(const Form *form, int field, uint64_t stored, uint64_t *cells);

// Fills the form's `length` cells; a pseudo-instruction is only checked.
Verdict instruction_encode(const Instruction *instruction, Position at, uint64_t *cells);

// Why an instruction was refused, for a message.
const char *verdict_explain(Arena *arena, Verdict verdict, const Instruction *instruction,
                            Position at);

typedef enum {
    DECODED,
    DECODE_ILLEGAL,
    DECODE_BAD_OPERAND, // `form` is set
    DECODE_TRUNCATED,   // it takes more cells than there are
} DecodeStatus;

// Decodes from the first of `count` cells, which lies at `address`.
DecodeStatus instruction_decode(const Machine *machine, const uint64_t *cells, int count,
                                uint64_t address, Instruction *instruction);

// Whether the first `count` cells have the form's fixed bits.
static inline bool form_has_opcode(const Form *form, const uint64_t *cells, int count) {
    for (int i = 0; i < count; i++)
        if ((cells[i] & form->mask[i]) != form->fixed[i])
            return false;
    return true;
}

// Whether `cells` are an instance of `form`, whatever other forms there are.
bool form_matches(const Form *form, const uint64_t *cells, Position at, Instruction *instruction);

// The arguments of the form's semantics and condition. PARAMETER_AFTER_NEXT is
// left for the caller.
void instruction_arguments(const Instruction *instruction, Position at,
                           uint64_t arguments[MAX_PARAMETERS]);

// Writes one of the form's spellings. `labels`, which may be NULL, has for each
// field a text to write in place of its value, or NULL.
void instruction_write(Writer *out, const Dialect *dialect, const Instruction *instruction,
                       size_t spelling, const char *const *labels);

void operand_write(Writer *out, const Dialect *dialect, const OperandType *type, Wide value);

// Writes a spelling with the operands' types in place of values: `ADD R, R`, or `j{cond} u8`.
void form_write_syntax(Writer *out, const Dialect *dialect, const Form *form, size_t spelling);
