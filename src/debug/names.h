// What the files share that give the values of names.
#pragma once

#include "debug/core.h"

// variables.c
Value value_in_unit(Evaluation *e, const DebugVariable *variable, const DebugUnit *unit);

// registers.c. False if the frame has lost it, or `reg` is NULL.
bool read_in_frame(Evaluation *e, const Register *reg, uint64_t *value);

// A register or an alias in any case, `pc` or `sp`. False if there is none.
bool find_register_value(Evaluation *e, Text name, Value *value);

// names.c
extern const DebugType raw_cell_type;
Value pointer_into(Evaluation *e, Space space, const DebugType *inner, uint64_t address);
NameTaker offer_to_suggestion;
