// Rust's slices, strings, tuples and enums. Debug data has each as a structure.
#pragma once

#include "debug/value.h"

// A slice or a `&str` as the array that it stands for, and an enum with fields as the structure of
// its present variant. Any other value is given as it is, and so is one that cannot be read.
Value rust_view(const Evaluation *e, Value value);

// Whether its members are numbered: `__0`, `__1`.
bool is_rust_tuple(const DebugType *type);

bool is_rust_enum(const DebugType *type);
