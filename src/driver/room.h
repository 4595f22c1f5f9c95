// Whether a compiled program, once it is placed, fits the room that its convention gives.
#pragma once

#include "driver/compile.h"

// Checks that compiled data stays clear of the stack, and reserves the heap, so that a host maps
// it. False if it reported an error.
bool settle_room(const Compilation *c, Object *object);
