// Languages that come to us as LLVM IR: runs their compilers, and then corewright-llvm.
#pragma once

#include "driver/build.h"

typedef enum {
    LANGUAGE_NONE,
    LANGUAGE_C,
    LANGUAGE_RUST,
    LANGUAGE_LLVM, // text or bitcode
    LANGUAGE_SSA,  // what corewright-llvm writes
} Language;

// By the file's ending.
Language foreign_language(const char *path);

typedef struct {
    Arena *arena;
    Diags *diags;
    const Tools *tools;
    int address_bits; // 16 or 32
    SsaGoal goal;
    bool describes_variables;
} Foreign;

typedef struct {
    const char *path;
    Strings options;   // for clang, after the usual ones; or rustc and its first options
    Text text;         // of the file, if it has been read
    Text ssa;          // the result, with a zero after it; no start after an error
    SsaModule *module; // that `foreign_compile` adds it to
} ForeignSource;

typedef VEC(ForeignSource) ForeignSources;

// The options that every C source is compiled with.
Strings foreign_clang_options(const Foreign *foreign);

// Translates several at once. False if it reported an error.
bool foreign_translate(const Foreign *foreign, ForeignSource *sources, size_t count);

// Translates a build's sources, and reads each into its module. False if it reported an error.
bool foreign_compile(Arena *arena, Diags *diags, const Machine *machine,
                     const BuildRequest *request, ForeignSources *sources);
