// A core as a memory-mapped device of a described CPU. docs/devices.md has its registers.
#pragma once

#include "jv/front.h"

// The text of a `device` for the core in the file `path`. NULL if it reported an error.
const char *jv_describe_device(Arena *arena, Diags *diags, const char *path);
