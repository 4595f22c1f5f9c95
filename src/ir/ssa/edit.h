// Changing the values of finished blocks. The function may then need `ssa_tidy`.
#pragma once

#include "ir/ssa/builder.h"

// With the same operands, and in no block.
SsaValue *ssa_copy_value(SsaFunction *function, const SsaValue *value);

// Takes off a block's exit, and points `b` at that place. Appending the exit ends the block again.
SsaValue *ssa_reopen_block(SsaBuilder *b, SsaBlock *block);

// Empties a block, so that a pass can append its values again with others between them.
SsaValues ssa_take_values(Arena *arena, SsaBlock *block);

// Appends what stands for a value: perhaps the value itself.
typedef void SsaRewrite(void *pass, SsaValue *value);

// Fills each block of `b->function` anew, in order. When a value's turn comes, its operands are
// current, and `b` has its block and its span.
void ssa_rewrite_values(SsaBuilder *b, SsaRewrite *rewrite, void *pass);
