// The first step of a build: each input is read, and sorted by the stages that it still needs.
#pragma once

#include "driver/compile.h"
#include "driver/foreign.h"

typedef struct {
    Arena *arena;
    Diags *diags;
    Build *build;
    const BuildRequest *request;
    Ingredients ingredients;
    ForeignSources foreign; // to be compiled together
    bool has_objects;
    VEC(Object) placed; // images and executables
} Builder;

// Reports what it cannot take.
void builder_add_input(Builder *b, const BuildInput *input);
