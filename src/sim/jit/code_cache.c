#include "sim/jit/code_cache.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    TABLE_BYTES = sizeof(JumpCache),
    MAX_CAPACITY = 1 << 30, // keeps all within a near jump
    CHUNK_BYTES = 1 << 16,  // a multiple of any page size
    NEAR_BYTES = 1 << 16,   // unlocking so many more costs less than unlocking a page by itself
    WRITABLE = PROT_READ | PROT_WRITE,
    EXECUTABLE = PROT_READ | PROT_EXEC,
};

static size_t mapping_size(size_t capacity) {
    return TABLE_BYTES + round_up(capacity, CHUNK_BYTES);
}

static bool protect(const CodeCache *cache, size_t start, size_t end, int protection) {
    start -= start % (size_t)getpagesize();
    return mprotect(cache->code + start, end - start, protection) == 0;
}

bool code_cache_open(CodeCache *cache, Arena *arena, size_t capacity) {
    capacity = MIN(capacity, MAX_CAPACITY);
    char *pages = reserve_pages(mapping_size(capacity));
    if (!pages)
        return false;
    *cache = (CodeCache){arena, (JumpCache *)pages, pages + TABLE_BYTES, .capacity = capacity,
                         .edited_bytes = writer_in_memory(arena)};
    if (protect(cache, 0, 1, EXECUTABLE))
        return true;
    code_cache_close(cache);
    return false;
}

void code_cache_close(CodeCache *cache) {
    munmap(cache->jumps, mapping_size(cache->capacity));
}

static void forget_edits(CodeCache *cache) {
    cache->edits.count = cache->edited_bytes.buffer.count = 0;
    cache->published_size = cache->size;
}

void code_cache_clear(CodeCache *cache) {
    cache->size = 0;
    forget_edits(cache);
}

const char *code_cache_end(const CodeCache *cache) {
    return cache->code + cache->size;
}

bool code_cache_put(CodeCache *cache, const char *origin, const Writer *code) {
    CodeEdit edit = {(size_t)(origin - cache->code), code->buffer.count};
    size_t end = round_up(edit.offset + edit.size, CODE_ALIGNMENT);
    if (end > cache->capacity)
        return false;
    PUSH(cache->arena, cache->edits, edit);
    write_text(&cache->edited_bytes, (Text){code->buffer.items, edit.size});
    cache->size = MAX(cache->size, end);
    return true;
}

// Where the edits begin that lie at the end or near it, which most do.
static size_t start_of_near_edits(const CodeCache *cache) {
    size_t start = cache->published_size;
    EACH (edit, cache->edits)
        if (edit->offset + NEAR_BYTES >= cache->published_size)
            start = MIN(start, edit->offset);
    return start;
}

static void make_edit(CodeCache *cache, const CodeEdit *edit, const char *bytes) {
    char *place = cache->code + edit->offset;
    memcpy(place, bytes, edit->size);
    __builtin___clear_cache(place, place + edit->size);
}

static bool make_far_edits(CodeCache *cache, size_t near) {
    const char *bytes = cache->edited_bytes.buffer.items;
    EACH (edit, cache->edits) {
        size_t end = edit->offset + edit->size;
        if (edit->offset < near) {
            if (!protect(cache, edit->offset, end, WRITABLE))
                return false;
            make_edit(cache, edit, bytes);
            if (!protect(cache, edit->offset, end, EXECUTABLE))
                return false;
        }
        bytes += edit->size;
    }
    return true;
}

static bool make_near_edits(CodeCache *cache, size_t near) {
    if (!protect(cache, near, cache->size, WRITABLE))
        return false;
    // A fault for each page of a new chunk would cost more than mapping it in one go.
    size_t chunk = cache->size - cache->size % CHUNK_BYTES;
    if (chunk > cache->published_size && chunk < cache->capacity)
        arena_will_fill(cache->code + chunk, CHUNK_BYTES);
    const char *bytes = cache->edited_bytes.buffer.items;
    EACH (edit, cache->edits) {
        if (edit->offset >= near)
            make_edit(cache, edit, bytes);
        bytes += edit->size;
    }
    return protect(cache, near, cache->size, EXECUTABLE);
}

bool code_cache_publish(CodeCache *cache) {
    size_t near = start_of_near_edits(cache);
    bool is_done = make_far_edits(cache, near) && make_near_edits(cache, near);
    forget_edits(cache);
    return is_done;
}
