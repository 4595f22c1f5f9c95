// Atomic operations on large objects, which clang leaves to a library. There is only one thread.
#include <stdbool.h>
#include <string.h>

// clang has built-in functions of these names, so ours get theirs from the assembler's labels.
void load(size_t size, void *object, void *result, int order) __asm__("__atomic_load");
void store(size_t size, void *object, void *value, int order) __asm__("__atomic_store");
void exchange(size_t size, void *object, void *value, void *result,
              int order) __asm__("__atomic_exchange");
bool compare_exchange(size_t size, void *object, void *expected, void *value, int order,
                      int failure_order) __asm__("__atomic_compare_exchange");
bool is_lock_free(size_t size, void *object) __asm__("__atomic_is_lock_free");

void load(size_t size, void *object, void *result, int order) {
    memmove(result, object, size);
}

void store(size_t size, void *object, void *value, int order) {
    memmove(object, value, size);
}

// `value` and `result` may be the same.
void exchange(size_t size, void *object, void *value, void *result, int order) {
    for (size_t i = 0; i < size; i++) {
        char old = ((char *)object)[i];
        ((char *)object)[i] = ((char *)value)[i];
        ((char *)result)[i] = old;
    }
}

bool compare_exchange(size_t size, void *object, void *expected, void *value, int order,
                      int failure_order) {
    bool is_equal = memcmp(object, expected, size) == 0;
    memmove(is_equal ? object : expected, is_equal ? value : object, size);
    return is_equal;
}

// An interrupt can come between the load and the store of any of them.
bool is_lock_free(size_t size, void *object) {
    return false;
}
