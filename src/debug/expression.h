// C's expressions, with gdb's `$register` and `first@count`, but without calls.
#pragma once

#include "debug/value.h"

Value evaluate(Evaluation *e, const char *text);

// Also takes the name of a type, and then gives a value of that.
Value evaluate_type(Evaluation *e, const char *text);
