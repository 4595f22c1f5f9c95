#include <stdlib.h>

#include "check.h"

static int order;
__attribute__((constructor)) static void last(void) {
    order = HIDDEN(order) * 10 + 3;
}
__attribute__((constructor(2000))) static void second(void) {
    order = HIDDEN(order) * 10 + 2;
}
__attribute__((constructor(300))) static void first(void) {
    order = HIDDEN(order) * 10 + 1;
}
__attribute__((destructor)) static void finish(void) {
    fflush(stdout), _Exit(failures);
}

int triple(int x) {
    return 3 * x;
}
int thrice(int x) __attribute__((alias("triple")));
int original = 5;
extern int other_name __attribute__((weak, alias("original")));

__attribute__((weak)) int absent(void);
extern __attribute__((weak)) int nowhere;
int *const to_nowhere = &nowhere;
__attribute__((weak)) int usual(void) {
    return 8;
}

int renamed(void) __asm__("other$name");
APART __attribute__((aligned(64))) int renamed(void) {
    return HIDDEN(6);
}
int größe = 7;

__attribute__((section(".special"))) int placed = 11;
__attribute__((aligned(256))) char aligned[3] = "ab";

int main(void) {
    CHECK(order == 123);
    CHECK(thrice(HIDDEN(2)) == 6);
    HIDDEN(&other_name)[0]++;
    CHECK(*HIDDEN(&original) == 6);
    CHECK(!absent && !to_nowhere && usual() == 8);
    CHECK(renamed() + *HIDDEN(&größe) + *HIDDEN(&placed) == 24);
    CHECK(HIDDEN((uintptr_t)aligned) % 256 == 0 && HIDDEN((uintptr_t)renamed) % 64 == 0);
    return 1; // the destructor gives the real status
}
