// Arenas: all of our memory. An allocation is zeroed, never fails, and lives
// until its arena is freed.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_at, values_at) __attribute__((format(printf, format_at, values_at)))

typedef struct Arena Arena;

// Called when the host has no more memory. It must not return.
typedef void ExhaustionHandler(void);

// With a NULL handler, exhaustion aborts.
Arena *arena_new(ExhaustionHandler *on_exhaustion);

// An arena with the same handler. It is freed with `parent`, or earlier on its own.
Arena *arena_child(Arena *parent);
void arena_free(Arena *arena);

// Frees its allocations and children, but keeps their memory for those to come.
void arena_reset(Arena *arena);

void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);

// Enlarges an allocation, which may move. The added bytes are not zeroed. If it is of another
// arena, the result may still be that one's.
void *arena_grow(Arena *arena, void *data, size_t old_size, size_t new_size);

// A hint: the host maps memory several times faster in one go than a page at a time.
void arena_will_fill(void *data, size_t size);

char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list values) PRINTF_LIKE(2, 0);

#define NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))
#define CLONE(arena, Type, ...) ((Type *)arena_copy(arena, &(Type){__VA_ARGS__}, sizeof(Type)))
