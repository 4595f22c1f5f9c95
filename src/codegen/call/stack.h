// Selecting code that works on the stack.
#pragma once

#include "codegen/call/abi.h"
#include "codegen/select/select.h"

const IrExpr *tree_plus(Selector *s, const IrExpr *tree, int64_t number);

// The address of the word at a depth, by the stack pointer or a copy of it.
const IrExpr *tree_in_frame(Selector *s, Reg base, int64_t depth);

// The last of the outgoing words, where a frame pointer that is not preserved waits during a call.
const IrExpr *tree_shelter(Selector *s);

const IrExpr *tree_word(Selector *s, const IrExpr *address);
void store_word(Selector *s, const IrExpr *address, const IrExpr *value);

// Only if the ABI says that the machine can.
void select_push(Selector *s, Reg reg);
void select_pop(Selector *s, Reg reg);

// Whether one instruction grows the stack by that many cells, and one shrinks it again.
bool stack_moves_at_once(Selector *s, uint64_t cells);
void grow_stack(Selector *s, uint64_t cells);
void shrink_stack(Selector *s, uint64_t cells);
