// Memory for translated code, with the table that it jumps through. It is mapped once, and no page
// is ever writable and executable at once. Changing that for a page is slow, so edits are collected
// and then published together.
#pragma once

#include "sim/jit/host.h"

typedef struct {
    size_t offset, size;
} CodeEdit;

typedef struct {
    Arena *arena;
    JumpCache *jumps;
    char *code;
    size_t size, capacity; // of the code
    size_t published_size;
    VEC(CodeEdit) edits;
    Writer edited_bytes; // those of each edit in turn
} CodeCache;

// False if the host refuses to run our code.
bool code_cache_open(CodeCache *cache, Arena *arena, size_t capacity);
void code_cache_close(CodeCache *cache);
void code_cache_clear(CodeCache *cache);

// Where the next code will go.
const char *code_cache_end(const CodeCache *cache);

// Notes code to be put there, or over earlier code. Returns false if it does not fit.
bool code_cache_put(CodeCache *cache, const char *origin, const Writer *code);

// Makes the edits. If the host refuses, it returns false, and the cache must be cleared.
bool code_cache_publish(CodeCache *cache);

static inline bool code_cache_is_published(const CodeCache *cache, const char *code) {
    return code < cache->code + cache->published_size;
}
