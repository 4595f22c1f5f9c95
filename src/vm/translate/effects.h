// What a translator needs to know about an instruction's semantics.
#pragma once

#include "vm/abi.h"

// State whose value may still be needed: each bit of the carry stack, and the selection.
typedef uint16_t Live;
enum { LIVE_CARRIES = 0xFF, LIVE_TOP_CARRY = 0x80, LIVE_SELECTION = 0x100, LIVE_ALL = 0x1FF };

// The semantics for those arguments, without the checks that only the simulator makes, with short
// loops unrolled and with single uses of locals replaced by their values.
IrBody prepare_semantics(Arena *arena, const IrFunction *function, const IrExpr *const *arguments);

bool expr_reads(const IrExpr *e, const IrVar *var); // `e` may be NULL
bool statement_reads(const IrStmt *statement, const IrVar *var);
bool statement_assigns(const IrStmt *statement, const IrVar *var);

bool is_load_of(const IrExpr *e, uint32_t address);
bool is_store_to(const IrStmt *statement, uint32_t address);

// The idioms of the two stacks.
bool is_top_carry(const Abi *abi, const IrExpr *e);
const IrExpr *pushed_carry(const Abi *abi, const IrStmt *statement); // one bit; or NULL
bool is_carry_pop(const Abi *abi, const IrStmt *statement);
bool is_stack_top(const Abi *abi, const IrExpr *address);
bool steps_stack(const Abi *abi, const IrStmt *statement, int step);

// What is live before some statements. `at_exit` is, where they end the instruction or a loop.
Live live_before(const Abi *abi, const IrStmt *first, const IrStmt *end, Live after, Live at_exit);
