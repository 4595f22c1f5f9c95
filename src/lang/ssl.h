// The front end for SSL, the small C-like language of docs/ssl.md.
#pragma once

#include "base/diag.h"
#include "ir/module.h"

// Translates a program. Returns NULL if it reported an error. The module lives in `arena`.
const IrModule *ssl_translate(Arena *arena, Diags *diags, const Source *source);
