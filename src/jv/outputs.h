// From a core's source to the files that stand for it.
#pragma once

#include "jv/front.h"

typedef enum {
    JV_OUT_C = 1,
    JV_OUT_JAVA = 2,
    JV_OUT_HARDWARE = 4,
    JV_OUT_OPENCL = 8,
} JvOutputKinds;

typedef struct {
    const JvProgram *software, *hardware; // one program, but for `--ieee` and `--check`
    GeneratedFiles files;
} JvBuild;

// False if it reported an error.
bool jv_build(Arena *arena, Diags *diags, const char *path, const JvOptions *options, int kinds,
              JvBuild *build);
