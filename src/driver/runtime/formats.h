// What a program's format strings ask of `printf` and `scanf`, so that it gets no more than that.
#pragma once

#include "ir/ssa.h"

typedef struct {
    unsigned parts;         // of runtime/stdio/format.c
    unsigned scanned_parts; // of runtime/stdio/scan.c
    bool has_unknown;       // some format for printing is not a constant
    bool passes_wide_value; // some call has an unnamed argument that may be a double or long long
} Formats;

// Takes note of a use of `symbol`. `call` is NULL unless the use is as that call's function.
void formats_note_use(Formats *formats, const SsaSymbol *symbol, const SsaValue *call);

void formats_note_call(Formats *formats, const SsaSignature *signature);

// Adds the compiler's options for runtime/stdio/format.c, or for scan.c.
void formats_choose(Arena *arena, const Formats *formats, bool scans, Strings *options);
