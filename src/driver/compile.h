// From a module of the SSA form to Code, in the light of the build's other inputs.
#pragma once

#include "driver/build.h"
#include "link/units.h"

// A source, or else a unit from a file.
typedef struct {
    const char *path;
    SsaModule *module; // until it is compiled
    AsmInput source;
    LinkInput linked;
} Ingredient;

typedef VEC(Ingredient) Ingredients;

// Only SSL's addresses have a limit of their own.
static inline bool module_is_ssl(const SsaModule *module) {
    return module->address_limit;
}

typedef struct {
    Arena *arena;
    Diags *diags;
    const Machine *machine;
    const BuildRequest *request;
    Ingredients *ingredients;
    bool links; // the ingredients become units

    // What `compile_program` finds out.
    const Code *code;
    bool uses_heap;
} Compilation;

// Whether all that is given is one module, which has no start.
bool is_only_a_part(const Compilation *c);

// Compiles an ingredient by itself, for an object file. False if it reported an error.
bool compile_part(Compilation *c, Ingredient *ingredient);

// Completes the one module among the ingredients from the library, and compiles it. Objects that
// need the library get a module for that. False if it reported an error.
bool compile_program(Compilation *c);
