// From files to a linked program, by way of whichever stages each file needs.
#pragma once

#include "asm/asm.h"
#include "driver/runtime.h"
#include "driver/tools.h"
#include "object/layout.h"

// A source, an ELF file or an image. Its name and first line say which, unless the layout has a
// format.
typedef struct {
    const char *path;
    Layout layout;
    const Memory *memory; // that an image is for; NULL: the usual one
} BuildInput;

typedef VEC(BuildInput) BuildInputs;

typedef enum {
    GOAL_PROGRAM,
    GOAL_UNITS,   // one for each source or object, not linked
    GOAL_AS_GIVEN // units if all inputs are objects and archives, and else a program
} Goal;

typedef struct {
    BuildInputs inputs;
    AsmOptions options;
    SsaGoal optimization;
    Strings macros;    // for C and SSL: `NAME` or `NAME=TEXT`
    Strings c_options; // for clang
    const Tools *tools;
    const Library *library; // NULL: there is none
    Goal goal;
    bool takes_part; // a compiled source with no `main` may become a unit instead
    bool removes_unused;
    bool keeps_debug_data;    // of objects
    const char *debug_folder; // not NULL: sources get DWARF, whose paths start from there
} BuildRequest;

typedef struct {
    const Machine *machine;
    const AsmOptions *options;
    const Code *code; // what was compiled, if anything was
    bool has_source, has_image, has_symbols;
    VEC(const Unit *) units; // if those were the goal
    Object object;
    const Program *program; // if that was
    uint32_t runtime_bytes; // if it was joined with a virtual machine's
} Build;

// Returns NULL if it reported an error. `request` must live as long as the result.
const Build *build_program(Arena *arena, Diags *diags, const Machine *machine,
                           const BuildRequest *request);

// A memory as image files see it.
Space build_space(const Build *build, const Memory *memory);
