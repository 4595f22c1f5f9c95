#include "sim/jit/code_cache.h"

#include <sys/mman.h>

enum {
    TABLE_BYTES = sizeof(JumpCache),
    MAX_CAPACITY = 1 << 30, // keeps all within a near jump
    CHUNK_BYTES = 1 << 16,  // a multiple of any page size
};

// Makes a second, executable view of `writable` at `code`.
static bool map_views(CodeCache *cache) {
    size_t size = round_up(cache->capacity, CHUNK_BYTES);
    cache->writable =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return cache->writable != MAP_FAILED &&
           mremap(cache->writable, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, cache->code) !=
               MAP_FAILED &&
           mprotect(cache->code, size, PROT_READ | PROT_EXEC) == 0;
}

bool code_cache_open(CodeCache *cache, size_t capacity) {
    capacity = MIN(capacity, MAX_CAPACITY);
    char *pages = reserve_pages(TABLE_BYTES + round_up(capacity, CHUNK_BYTES));
    if (!pages)
        return false;
    *cache = (CodeCache){(JumpCache *)pages, pages + TABLE_BYTES, .capacity = capacity};
    if (map_views(cache))
        return true;
    code_cache_close(cache);
    return false;
}

void code_cache_close(CodeCache *cache) {
    size_t size = round_up(cache->capacity, CHUNK_BYTES);
    munmap(cache->jumps, TABLE_BYTES + size);
    if (cache->writable != MAP_FAILED)
        munmap(cache->writable, size);
}

const char *code_cache_end(const CodeCache *cache) {
    return cache->code + cache->size;
}

// A full chunk leaves the writable view, where it would count as resident a second time. A fault
// for each page of the next would cost more than mapping it in one go.
static void turn_to_chunk(CodeCache *cache, size_t start) {
    madvise(cache->writable + start - CHUNK_BYTES, CHUNK_BYTES, MADV_DONTNEED);
    arena_will_fill(cache->writable + start, CHUNK_BYTES);
}

bool code_cache_put(CodeCache *cache, const char *origin, const Writer *code) {
    size_t start = (size_t)(origin - cache->code), end = start + code->buffer.count;
    if (end > cache->capacity)
        return false;
    memcpy(cache->writable + start, code->buffer.items, code->buffer.count);
    __builtin___clear_cache(cache->code + start, cache->code + end);
    size_t size = MAX(cache->size, round_up(end, CODE_ALIGNMENT));
    if (size / CHUNK_BYTES != cache->size / CHUNK_BYTES && size < cache->capacity)
        turn_to_chunk(cache, size - size % CHUNK_BYTES);
    cache->size = size;
    return true;
}
