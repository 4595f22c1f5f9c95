// The front end for SSL, the small C-like language of docs/ssl.md.
#pragma once

#include "base/outline.h"
#include "ir/ssa.h"
#include "isa/machine.h"

typedef struct {
    const Machine *machine; // it has a convention
    Strings macros;         // `NAME` or `NAME=TEXT`
    Strings include_folders;
    bool describes_variables;
} SslOptions;

// Makes an empty module the whole program. False if it reported an error.
bool ssl_translate(SsaModule *module, Diags *diags, const Source *source,
                   const SslOptions *options);

// Fills the outline from the program that starts in `source`.
void ssl_outline(Outline *outline, Diags *diags, const Source *source, const SslOptions *options);
