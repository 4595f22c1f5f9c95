// A heap sort, which needs little code and no stack to speak of.
#include <stdlib.h>

static void swap(char *a, char *b, size_t size) {
    while (size--) {
        char byte = *a;
        *a++ = *b;
        *b++ = byte;
    }
}

// The heap is the first `end` bytes. All places are offsets in bytes.
void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    char *first = items;
    for (size_t end = count * size, root = count / 2 * size; end > size;) {
        if (root)
            root -= size;
        else
            swap(first, first + (end -= size), size);
        for (size_t parent = root, child; parent + size < end - parent; parent = child) {
            child = 2 * parent + size;
            if (child + size < end && compare(first + child, first + child + size) < 0)
                child += size;
            if (compare(first + parent, first + child) >= 0)
                break;
            swap(first + parent, first + child, size);
        }
    }
}
