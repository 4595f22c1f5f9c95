// Completes a program from the C library: runtime/ and newlib. A member is a source file, and is
// compiled only when a program first needs one of its symbols.
#pragma once

#include "base/diag.h"
#include "ir/ssa.h"

typedef struct {
    const char *path; // starts with `runtime/`, or else is one in newlib's sources
    Strings options;  // for the C compiler
    Text ssa;         // once it is fetched
} LibraryMember;

static inline bool member_is_own(const LibraryMember *member) {
    return strncmp(member->path, "runtime/", strlen("runtime/")) == 0;
}

typedef struct {
    // Gives each member its SSA text. Those that need compiling are compiled side by side. False
    // after an error.
    bool (*fetch)(void *context, Diags *diags, int address_bits, LibraryMember *members,
                  size_t count);
    // Adds the C compiler's options that find the headers. False after an error.
    bool (*add_headers)(void *context, Diags *diags, Arena *arena, Strings *options);
    // Adds those that find one more, which has that text.
    bool (*add_header)(void *context, Diags *diags, const char *name, const char *text,
                       Strings *options);
    void *context;
} Library;

// The names that the program's assembly sources and objects define, and leave undefined.
typedef struct {
    Strings defined, wanted;
    bool has_constructors, has_destructors; // in tables, which the linker must join
} Outside;

// Adds the members that the program needs, keeps the symbols that are wanted outside, and makes
// weak references to nothing 0. Gives a program with a `main` its entry, unless the outside has
// `_start` or calls `main` itself. Names that nothing defines are left. False after an error.
bool runtime_complete(SsaModule *module, Diags *diags, const Library *library,
                      const Outside *outside);
