// JavaVerilog's front end. docs/javaverilog.md has the language.
#pragma once

#include "base/diag.h"
#include "jv/program.h"

typedef struct {
    Strings include_folders;
    Strings definitions;    // NAME=VALUE, for the top class's statics
    VEC(int64_t) arguments; // of the top core's constructor

    // Hardware has neither of these.
    bool keeps_ieee, checks;

    // For an editor: a class that is no top core, or lacks its arguments, is checked as one that
    // nothing uses. That gives no program, and no error.
    bool may_be_part;
} JvOptions;

// NULL if it reported an error.
const JvProgram *jv_translate(Arena *arena, Diags *diags, const char *path,
                              const JvOptions *options);
