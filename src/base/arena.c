#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// A large allocation gets a block of its own, so that it can grow in place.
// Under AddressSanitizer every allocation does, so that overruns are seen.
#ifdef __SANITIZE_ADDRESS__
enum { LARGE_SIZE = 0 };
#else
enum { LARGE_SIZE = 8 * 1024 };
#endif
enum { FIRST_CHUNK_SIZE = 16 * 1024, LAST_CHUNK_SIZE = 64 * 1024 };

// The host maps a huge page far faster than its many small ones. So once an arena has made
// half a huge page's worth of large allocations, it cuts further ones from slabs of such pages.
enum { HUGE_PAGE_SIZE = 2 << 20, SLAB_SIZE = 16 * HUGE_PAGE_SIZE };

typedef struct Block Block;
struct Block {
    Block *next, **link; // `*link` points at this block; NULL if it lies in a slab
    alignas(max_align_t) char data[];
};

struct Arena {
    char *free, *end;
    size_t chunk_size;
    size_t large_total;
    char *slab_free, *slab_end;
    Block *blocks;
    Block *chunks, *spare_chunks; // those of the last size, apart from the other blocks
    Arena *children, *sibling, **link;
    ExhaustionHandler *on_exhaustion;
};

static void *checked(void *memory, ExhaustionHandler *on_exhaustion) {
    if (memory)
        return memory;
    if (on_exhaustion)
        on_exhaustion();
    abort();
}

Arena *arena_new(ExhaustionHandler *on_exhaustion) {
    Arena *arena = checked(malloc(sizeof *arena), on_exhaustion);
    *arena = (Arena){.chunk_size = FIRST_CHUNK_SIZE, .on_exhaustion = on_exhaustion};
    return arena;
}

Arena *arena_child(Arena *parent) {
    Arena *child = arena_new(parent->on_exhaustion);
    child->sibling = parent->children;
    child->link = &parent->children;
    if (child->sibling)
        child->sibling->link = &child->sibling;
    parent->children = child;
    return child;
}

static void free_blocks(Block *block) {
    for (Block *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

static void release(Arena *arena);

static void release_children(Arena *arena) {
    for (Arena *child = arena->children, *next; child; child = next) {
        next = child->sibling;
        release(child);
    }
}

static void release(Arena *arena) {
    release_children(arena);
    free_blocks(arena->blocks);
    free_blocks(arena->chunks);
    free_blocks(arena->spare_chunks);
    free(arena);
}

static void move_first(Block **from, Block **to) {
    Block *block = *from;
    *from = block->next;
    block->next = *to;
    *to = block;
}

void arena_reset(Arena *arena) {
    release_children(arena);
    free_blocks(arena->blocks);
    while (arena->chunks)
        move_first(&arena->chunks, &arena->spare_chunks);
    *arena = (Arena){.chunk_size = arena->chunk_size,
                     .spare_chunks = arena->spare_chunks,
                     .sibling = arena->sibling,
                     .link = arena->link,
                     .on_exhaustion = arena->on_exhaustion};
}

void arena_free(Arena *arena) {
    if (arena->link)
        *arena->link = arena->sibling;
    if (arena->sibling)
        arena->sibling->link = arena->link;
    release(arena);
}

static char *relink(Block *block) {
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
    return block->data;
}

static char *add_block(Arena *arena, size_t size) {
    Block *block = checked(calloc(1, sizeof *block + size), arena->on_exhaustion);
    block->next = arena->blocks;
    block->link = &arena->blocks;
    return relink(block);
}

// Gives the first address that huge pages can hold.
static char *prefer_huge_pages(char *data, size_t size) {
    size_t lead = -(uintptr_t)data % HUGE_PAGE_SIZE;
#ifdef MADV_HUGEPAGE
    if (size >= lead + HUGE_PAGE_SIZE)
        madvise(data + lead, (size - lead) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
#endif
    return size > lead ? data + lead : data;
}

static char *add_large(Arena *arena, size_t size) {
    // A table of a megabyte or more may stay mostly untouched, so it starts no slab.
    bool suits_slab =
        LARGE_SIZE > 0 && size < (arena->slab_free ? SLAB_SIZE / 8 : HUGE_PAGE_SIZE / 2);
    arena->large_total += suits_slab ? size : 0;
    if (!suits_slab || arena->large_total < HUGE_PAGE_SIZE / 2)
        return add_block(arena, size);
    size_t room = sizeof(Block) + (size + 15) / 16 * 16;
    if (room > (uintptr_t)arena->slab_end - (uintptr_t)arena->slab_free) {
        char *slab = add_block(arena, SLAB_SIZE);
        arena->slab_free = prefer_huge_pages(slab, SLAB_SIZE);
        arena->slab_end = slab + SLAB_SIZE;
    }
    arena->slab_free += room;
    return arena->slab_free - room + sizeof(Block);
}

void arena_will_fill(void *data, size_t size) {
    prefer_huge_pages(data, size);
#ifdef MADV_POPULATE_WRITE
    enum { PAGE_SIZE = 4096 };
    size_t lead = (uintptr_t)data % PAGE_SIZE;
    madvise((char *)data - lead, size + lead, MADV_POPULATE_WRITE);
#else
    (void)data, (void)size;
#endif
}

static char *add_chunk(Arena *arena) {
    size_t size = arena->chunk_size;
    if (arena->slab_free || size < LAST_CHUNK_SIZE)
        return (arena->slab_free ? add_large : add_block)(arena, size);
    if (!arena->spare_chunks) { // calloc would touch its pages one by one
        arena->spare_chunks = checked(malloc(sizeof(Block) + size), arena->on_exhaustion);
        arena_will_fill(arena->spare_chunks, sizeof(Block) + size);
        arena->spare_chunks->next = NULL;
    }
    move_first(&arena->spare_chunks, &arena->chunks);
    return memset(arena->chunks->data, 0, size);
}

static bool is_large(size_t size) {
    return size + 1 > LARGE_SIZE;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (is_large(size))
        return add_large(arena, size);
    // Only a type whose size is a multiple of 16 can need that alignment.
    size_t padding = size % 16 == 0 ? (uintptr_t)arena->free % 16 : 0;
    size = (size + 7) & ~(size_t)7;
    if (size + padding >= (uintptr_t)arena->end - (uintptr_t)arena->free) {
        arena->free = add_chunk(arena);
        arena->end = arena->free + arena->chunk_size;
        padding = 0;
        if (arena->chunk_size < LAST_CHUNK_SIZE)
            arena->chunk_size *= 2;
    }
    char *data = arena->free + padding;
    arena->free = data + size;
    return data;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

void *arena_grow(Arena *arena, void *data, size_t old_size, size_t new_size) {
    Block *block =
        data && is_large(old_size) ? (Block *)((char *)data - offsetof(Block, data)) : NULL;
    if (block && block->link)
        return relink(checked(realloc(block, sizeof *block + new_size), arena->on_exhaustion));
    if (data && is_large(new_size))
        return memcpy(add_block(arena, new_size), data, old_size);
    size_t old_room = (old_size + 7) & ~(size_t)7, added = ((new_size + 7) & ~(size_t)7) - old_room;
    if (data && (char *)data + old_room == arena->free && !is_large(new_size) &&
        added < (size_t)(arena->end - arena->free) &&
        (new_size % 16 || (uintptr_t)data % 16 == 0)) {
        arena->free += added;
        return data;
    }
    void *grown = arena_alloc(arena, new_size);
    return data ? memcpy(grown, data, old_size) : grown;
}

char *arena_vprintf(Arena *arena, const char *format, va_list values) {
    va_list again;
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = arena_alloc(arena, size);
    vsnprintf(text, size, format, values);
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = arena_vprintf(arena, format, values);
    va_end(values);
    return text;
}
