// Memory for translated code, with the table that it jumps through. The code is written through
// one mapping and runs in another, so no mapping is both writable and executable.
#pragma once

#include "sim/jit/host.h"

typedef struct {
    JumpCache *jumps;
    char *code, *writable;
    size_t size, capacity; // of the code
} CodeCache;

// False if the host refuses to run our code.
bool code_cache_open(CodeCache *cache, size_t capacity);
void code_cache_close(CodeCache *cache);

// Where the next code will go.
const char *code_cache_end(const CodeCache *cache);

// Puts code there, or over earlier code. Returns false if it does not fit.
bool code_cache_put(CodeCache *cache, const char *origin, const Writer *code);
