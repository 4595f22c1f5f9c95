// From files to a linked program, by way of whichever stages each file needs.
#pragma once

#include "asm/asm.h"
#include "object/layout.h"

// A source or an image. Its name and first line say which, unless the layout has a format.
typedef struct {
    const char *path;
    Layout layout;
    const Memory *memory; // that an image is for; NULL: the usual one
} BuildInput;

typedef struct {
    VEC(BuildInput) inputs;
    AsmOptions options;
} BuildRequest;

typedef struct {
    const Machine *machine;
    const AsmOptions *options;
    const Code *code; // what was compiled, if anything was
    bool has_source, has_image;
    Object object;
    const Program *program;
} Build;

// Returns NULL if it reported an error. `request` must live as long as the result.
const Build *build_program(Arena *arena, Diags *diags, const Machine *machine,
                           const BuildRequest *request);

// A memory as image files see it.
Space build_space(const Build *build, const Memory *memory);
