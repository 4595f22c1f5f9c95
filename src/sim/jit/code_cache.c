#include "sim/jit/code_cache.h"

#include <sys/mman.h>
#include <unistd.h>

enum {

    TABLE_BYTES = sizeof(JumpCache) + MAX_SITES * sizeof(void *),
    MAX_CAPACITY = 1 << 30, // keeps all within a near jump
};

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool code_cache_open(CodeCache *cache, size_t capacity) {
    capacity = round_up(MIN(capacity, MAX_CAPACITY), page_size());
    char *pages = reserve_pages(TABLE_BYTES + capacity);
    if (!pages)
        return false;
    *cache = (CodeCache){(JumpCache *)pages, (const void **)(pages + sizeof(JumpCache)),
                         pages + TABLE_BYTES, .capacity = capacity};
    return true;
}

void code_cache_close(CodeCache *cache) {
    munmap(cache->jumps, TABLE_BYTES + cache->capacity);
}

const char *code_cache_end(const CodeCache *cache) {
    return cache->code + cache->size;
}

bool code_cache_put(CodeCache *cache, const char *origin, const Writer *code) {
    size_t start = (size_t)(origin - cache->code), end = start + code->buffer.count;
    size_t first_page = start - start % page_size();
    char *pages = cache->code + first_page;
    if (end > cache->capacity || mprotect(pages, end - first_page, PROT_READ | PROT_WRITE))
        return false;
    memcpy(cache->code + start, code->buffer.items, code->buffer.count);
    __builtin___clear_cache(cache->code + start, cache->code + end);
    cache->size = MAX(cache->size, round_up(end, CODE_ALIGNMENT));
    return mprotect(pages, end - first_page, PROT_READ | PROT_EXEC) == 0;
}
