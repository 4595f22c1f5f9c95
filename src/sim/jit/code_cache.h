// Memory for translated code, with the table that it jumps through. The code is a file in memory,
// which is mapped only to be run, so no stray store can reach it. Writing to the file takes a
// system call, so edits are collected and then published together.
#pragma once

#include <sys/types.h>

#include "sim/jit/host.h"

typedef struct {
    size_t offset, size;
} CodeEdit;

typedef struct {
    Arena *arena;
    JumpCache *jumps;
    const char *code;
    int file;
    pid_t owner;
    size_t size, capacity; // of the code
    size_t published_size, mapped_size;
    VEC(CodeEdit) edits;
    Writer edited_bytes; // those of each edit in turn
    Writer tail;         // the end of the code, while it is published
} CodeCache;

// False if the host refuses to run our code.
bool code_cache_open(CodeCache *cache, Arena *arena, size_t capacity);
void code_cache_close(CodeCache *cache);
void code_cache_clear(CodeCache *cache);

// After a fork, the file is still the parent's. The child clears the cache and gives it a new file;
// if the host refuses that, nothing can be published.
bool code_cache_is_inherited(const CodeCache *cache);
void code_cache_renew(CodeCache *cache);

// Where the next code will go.
const char *code_cache_end(const CodeCache *cache);

// Notes code to be put there, or over earlier code. Returns false if it does not fit.
bool code_cache_put(CodeCache *cache, const char *origin, const Writer *code);

// Makes the edits. If the host refuses, it returns false, and the cache must be cleared.
bool code_cache_publish(CodeCache *cache);
