// What a description says about running its machine as a program for another one.
#pragma once

#include "isa/machine.h"

typedef enum {
    ROUTINE_PRIVATE, // only other host code uses it
    ROUTINE_CORE,    // is in every runtime
    ROUTINE_LAST,    // is private, and follows all other code
    ROUTINE_JSR,     // programs may call it
    ROUTINE_JMP,
} RoutineUse;

typedef struct {
    const char *name, *doc;
    RoutineUse use;
    HostCode code;
    const Category *category;
} HostRoutine;

static inline bool is_entry_point(const HostRoutine *routine) {
    return routine->use >= ROUTINE_JSR;
}

typedef struct {
    const char *name;
    Wide value;
} Constant;

struct Hosting {
    const Machine *machine;
    VEC(HostRoutine) routines;
    VEC(Constant) constants; // of the description; and 1 for each feature that is on
    Span span;
};
