// Selecting what crosses a function's border, and what lies in its frame.
#pragma once

#include "codegen/call/abi.h"
#include "codegen/select/select.h"

// abi.c: once for a legal module. It may add symbols.
void plan_calls(Compiler *c);

// builtins.c: fills the routine's blocks, if its function is one that `plan_calls` added.
bool select_builtin(Compiler *c, Routine *routine);

// slots.c: gives each way out of a function a return of its own, which may then be a tail call or
// need no frame; and places the slots.
void prepare_routine(Compiler *c, Routine *routine);
const IrExpr *tree_slot(Selector *s, const SsaSlot *slot, int64_t offset);
// For SSA_UNNAMED, SSA_RESERVE, SSA_GET_STACK and SSA_SET_STACK.
void select_stack_value(Selector *s, const SsaValue *value, const IrExpr *operand, Reg to);

// call.c. A parameter or a result may be REG_NONE. This comes first in the first block.
void select_entry(Selector *s, const Reg parameters[]);

// There is a tree for each operand, except for the address of a callee that the call names.
void select_call(Selector *s, const SsaValue *call, const IrExpr *const operands[],
                 const Reg results[]);
void select_return(Selector *s, const IrExpr *const results[]);

// An instruction without operands that the convention names.
void select_bare_form(Selector *s, const Form *form);

// tail.c: makes a jump of the call that ends the block, if that leaves the results in these places.
bool try_tail_call(Selector *s, const Place *places, const IrExpr *const results[]);
