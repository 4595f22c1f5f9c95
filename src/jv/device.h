// A core as a memory-mapped device of a described CPU. docs/devices.md has its registers.
#pragma once

#include "jv/front.h"

// For `include "Fir.jv"`, a description asks its FileReader for `Fir.jv.isa`, which is no file.
static inline bool jv_names_device(const char *path) {
    return ends_with_any_case(path, ".jv.isa");
}

// What the reader gives for such a path: the text of a `device`. Reports the core's errors.
FileContents jv_read_device(Arena *arena, Diags *diags, const char *path);
