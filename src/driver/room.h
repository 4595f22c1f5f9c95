// Whether a compiled program, once it is placed, fits the room that its convention gives.
#pragma once

#include "driver/compile.h"

// That compiled data stays within reach, and clear of the stack.
LayoutCheck room_check(const Compilation *c);

// So that a host maps it.
void reserve_heap(const Compilation *c, Object *object);
