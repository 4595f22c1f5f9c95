#include "sim/jit/code_cache.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    TABLE_BYTES = sizeof(JumpCache),
    MAX_CAPACITY = 1 << 30, // keeps all within a near jump
    CHUNK_BYTES = 1 << 16,  // a multiple of any page size
    NEAR_BYTES = 1 << 9,    // writing so many again costs less than a call of its own
};

static size_t mapping_size(size_t capacity) {
    return TABLE_BYTES + round_up(capacity, CHUNK_BYTES);
}

// It must not take the place of a standard stream that is closed: output would become code.
static int open_memory_file(void) {
#ifdef __linux__
    int lowest = memfd_create("corewright", MFD_CLOEXEC);
    int file = fcntl(lowest, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(lowest);
    return file;
#else
    return -1;
#endif
}

// To go past this limit would end the process.
static size_t most_file_bytes(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_FSIZE, &limit);
    return MIN(limit.rlim_cur, MAX_CAPACITY);
}

static bool map_new_file(CodeCache *cache) {
    cache->owner = getpid();
    cache->mapped_size = 0;
    cache->file = open_memory_file();
    if (cache->file >= 0 && mmap((char *)cache->code, cache->capacity, PROT_READ | PROT_EXEC,
                                 MAP_SHARED | MAP_FIXED, cache->file, 0) == MAP_FAILED) {
        close(cache->file);
        cache->file = -1;
    }
    return cache->file >= 0;
}

bool code_cache_open(CodeCache *cache, Arena *arena, size_t capacity) {
    size_t most = most_file_bytes() / CHUNK_BYTES * CHUNK_BYTES;
    capacity = MIN(capacity, most);
    char *pages = capacity ? reserve_pages(mapping_size(capacity)) : NULL;
    if (!pages)
        return false;
    *cache = (CodeCache){arena,
                         (JumpCache *)pages,
                         pages + TABLE_BYTES,
                         .capacity = capacity,
                         .edited_bytes = writer_in_memory(arena),
                         .tail = writer_in_memory(arena)};
    if (map_new_file(cache))
        return true;
    code_cache_close(cache);
    return false;
}

void code_cache_close(CodeCache *cache) {
    munmap(cache->jumps, mapping_size(cache->capacity));
    close(cache->file);
}

bool code_cache_is_inherited(const CodeCache *cache) {
    return cache->owner != getpid();
}

void code_cache_renew(CodeCache *cache) {
    close(cache->file);
    map_new_file(cache);
}

static void forget_edits(CodeCache *cache) {
    cache->edits.count = cache->edited_bytes.buffer.count = cache->tail.buffer.count = 0;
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
static size_t start_of_tail(const CodeCache *cache) {
    size_t start = cache->published_size;
    EACH (edit, cache->edits)
        if (edit->offset + NEAR_BYTES >= cache->published_size)
            start = MIN(start, edit->offset);
    return start;
}

static bool write_code(const CodeCache *cache, size_t offset, const char *bytes, size_t size) {
    return pwrite(cache->file, bytes, size, (off_t)offset) == (ssize_t)size;
}

// A fault for each page would cost more than mapping a chunk in one go. A small program needs none.
static bool map_ahead(CodeCache *cache) {
    if (cache->size <= MAX(cache->mapped_size, CHUNK_BYTES))
        return true;
    size_t start = cache->mapped_size;
    cache->mapped_size = round_up(cache->size, CHUNK_BYTES);
    if (ftruncate(cache->file, (off_t)cache->mapped_size) != 0)
        return false;
#ifdef MADV_POPULATE_READ
    madvise((char *)cache->code + start, cache->mapped_size - start, MADV_POPULATE_READ);
#endif
    return true;
}

bool code_cache_publish(CodeCache *cache) {
    size_t start = start_of_tail(cache);
    char *tail = writer_claim(&cache->tail, cache->size - start);
    memcpy(tail, cache->code + start, cache->published_size - start);
    const char *bytes = cache->edited_bytes.buffer.items;
    bool is_done = map_ahead(cache);
    EACH (edit, cache->edits) {
        if (edit->offset >= start)
            memcpy(tail + edit->offset - start, bytes, edit->size);
        else
            is_done &= write_code(cache, edit->offset, bytes, edit->size);
        bytes += edit->size;
    }
    is_done &= write_code(cache, start, tail, cache->size - start);
    forget_edits(cache);
    return is_done;
}
