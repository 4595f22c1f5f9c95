// Operands that a program keeps patching, such as the target of a jump that serves
// as a pointer. They are read when the instruction runs, so it is decoded only once.
#pragma once

#include "sim/fetch.h"

// An expression that reads the operand from its cells, or NULL if other bits there
// could make another instruction. Adds the bits that it reads to `masks`, which has
// one for each cell.
const IrExpr *live_operand(Arena *arena, const Machine *machine, const Reading *reading, int field,
                           uint64_t *masks);
