// The heap grows from the end of the data toward the stack.
#include <errno.h>
#include <malloc.h>
#include <stddef.h>
#include <stdint.h>

enum { STACK_SHARE = 8 }; // one part in so many of the free memory stays the stack's

extern char __heap_start[], __heap_end[];

static uintptr_t heap_limit(void) {
    char on_stack;
    uintptr_t start = (uintptr_t)__heap_start, last = (uintptr_t)__heap_end - 1;
    uintptr_t stack = (uintptr_t)&on_stack;
    return stack < start || stack > last ? last : stack - (stack - start) / STACK_SHARE;
}

void *_sbrk(ptrdiff_t change) {
    static uintptr_t used;
    uintptr_t end = (uintptr_t)__heap_start + used, limit = heap_limit();
    if (change < 0 ? -(uintptr_t)change > used : end > limit || (uintptr_t)change > limit - end) {
        errno = ENOMEM;
        return (void *)-1;
    }
    used += (uintptr_t)change;
    return (void *)end;
}

// newlib's `aligned_alloc` calls this, and leaves it to the system.
int posix_memalign(void **block, size_t alignment, size_t size) {
    *block = memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}
