// Making values of the SSA form.
#pragma once

#include "ir/ssa.h"

// These are put in no block.
SsaValue *ssa_new_value(SsaFunction *function, SsaKind kind, int bits, int operand_count);
SsaValue *ssa_constant(SsaFunction *function, int bits, uint64_t value); // cuts it to `bits`
SsaValue *ssa_address(SsaFunction *function, int bits, SsaSymbol *symbol, int64_t offset);
SsaValue *ssa_slot_address(SsaFunction *function, int bits, SsaSlot *slot, int64_t offset);

SsaSlot *ssa_new_slot(SsaFunction *function, uint64_t size, uint64_t alignment);

// What an operation comes to without a new one, or NULL: constants are computed, added to
// addresses, and dropped where they change nothing.
SsaValue *ssa_fold(SsaFunction *function, IrOp op, int bits, SsaValue *const operands[]);

// Appends values to a block.
typedef struct {
    SsaFunction *function;
    SsaBlock *block;
    Span span;
} SsaBuilder;

SsaValue *ssa_append(SsaBuilder *b, SsaValue *value);

// A value whose operands are those of the two that are not NULL.
SsaValue *ssa_add(SsaBuilder *b, SsaKind kind, int bits, SsaValue *first, SsaValue *second);

// These fold, and leave a constant operand of a commuting operation on the right.
SsaValue *ssa_operation(SsaBuilder *b, IrOp op, int bits, SsaValue *const operands[]);
SsaValue *ssa_unary(SsaBuilder *b, IrOp op, SsaValue *operand); // IR_NOT, IR_NEG
SsaValue *ssa_binary(SsaBuilder *b, IrOp op, SsaValue *left, SsaValue *right);
SsaValue *ssa_with_constant(SsaBuilder *b, IrOp op, SsaValue *left, uint64_t right);
SsaValue *ssa_select(SsaBuilder *b, SsaValue *test, SsaValue *yes, SsaValue *no);
SsaValue *ssa_resize(SsaBuilder *b, SsaValue *operand, int bits, bool is_signed);

SsaValue *ssa_load(SsaBuilder *b, int bits, SsaValue *address, SsaAccess access);
void ssa_store(SsaBuilder *b, SsaValue *value, SsaValue *address, SsaAccess access);

// Adds a parameter to the signature too.
SsaValue *ssa_parameter(SsaBuilder *b, SsaPort port);

// An operand for each predecessor that the block has so far, all undefined.
SsaValue *ssa_phi(SsaBuilder *b, int bits);

// Fills `results`, if that is not NULL, with a value for each of the signature's. The call has a
// copy of the signature, but shares its ports.
SsaValue *ssa_call(SsaBuilder *b, SsaValue *callee, const SsaSignature *signature,
                   SsaValue *const arguments[], SsaValue *results[]);

// There is at least one.
void ssa_sort_cases(SsaCases *cases);

// Turns an exit into a jump. Its block's edges are the caller's business.
static inline void ssa_make_jump(SsaValue *exit) {
    exit->kind = SSA_JUMP;
    exit->operand_count = 0;
}

// These end the block.
void ssa_jump(SsaBuilder *b, SsaBlock *to);
void ssa_branch(SsaBuilder *b, SsaValue *test, SsaBlock *yes, SsaBlock *no);
void ssa_return(SsaBuilder *b, SsaValue *const results[]);
