// C's expressions, with gdb's `$register` and `first@count`, but without calls.
#pragma once

#include "debug/value.h"

Value value_of_text(Evaluation *e, const char *text);

// Also takes the name of a type, and then gives a value of that.
Value value_of_type_or_text(Evaluation *e, const char *text);
