// Memory for translated code, with the tables that it jumps through. No page of
// it is ever writable and executable at once.
#pragma once

#include "sim/jit/host.h"

enum { MAX_SITES = 1 << 20 };

typedef struct {
    JumpCache *jumps;
    const void **links; // MAX_SITES of them
    char *code;
    size_t size, capacity; // of the code
} CodeCache;

bool code_cache_open(CodeCache *cache, size_t capacity);
void code_cache_close(CodeCache *cache);

// Where the next code will go.
const char *code_cache_end(const CodeCache *cache);

// Puts code there, or over earlier code. Returns false if it does not fit, or the host refuses to
// run it.
bool code_cache_put(CodeCache *cache, const char *origin, const Writer *code);
