// Bytes within wider values, which is where a machine with wide cells has work to do.
#include <stdlib.h>
#include <string.h>

#include "check.h"

typedef struct __attribute__((packed)) {
    char tag;
    uint32_t number;
    const char *text;
    int (*function)(int);
} Record;

static char letters[] = "abcdefg";
static int16_t squares[] = {0, 1, 4, 9, 16, 25};
static volatile char alone = 1, neighbour = 2;
static volatile Record records[] = {{'x', 0x11223344, letters + 3, abs}, {'y', 5, letters, abs}};

APART void move(volatile Record *to, const volatile Record *from) {
    to->number = from->number + 1;
}

APART int element(const int16_t *middle, int index) {
    return middle[index] + middle[-1];
}

// The index loses its top bit to the shift, so the place is not that many cells on.
APART int tagged(uintptr_t index) {
    return *(int16_t *)((char *)squares + (uintptr_t)(index << 1));
}

static void check_lanes(void) {
    for (int i = 0; i < HIDDEN(7); i++) {
        char saved[sizeof letters];
        memcpy(saved, letters, sizeof letters);
        *HIDDEN(letters + i) = (char)0xF0;
        for (int j = 0; j < HIDDEN(8); j++)
            CHECK(letters[j] == (j == i ? (char)0xF0 : saved[j]));
        CHECK(((signed char *)letters)[HIDDEN(i + 0)] == -16);
    }
}

int main(void) {
    CHECK(*records[0].text == 'd' && records[HIDDEN(1)].function(-3) == 3);
    move(HIDDEN(records + 1), HIDDEN(records + 0));
    CHECK(records[1].number == 0x11223345 && records[1].tag == 'y' && *records[1].text == 'a');
    CHECK(((volatile char *)records)[HIDDEN(2)] == 0x33); // NOLINT(clang-analyzer-core.*)
    CHECK(element(HIDDEN(squares + 4), HIDDEN(-2)) == 13);
    CHECK(squares[HIDDEN(5) - 2] == 9 && (squares + 5)[HIDDEN(-1)] == 16);
    CHECK(tagged(HIDDEN(UINTPTR_MAX / 2 + 3)) == 4);
    CHECK((char *)HIDDEN(squares + 3) - (char *)squares == 6);
    alone = (char)0xFF;
    CHECK(alone == (char)0xFF && neighbour == 2);
    check_lanes();
    char *first = malloc(HIDDEN(3)), *second = malloc(HIDDEN(9));
    memcpy(first, "ab", 3);
    snprintf(second, 9, "%s%ld", first, -70000L);
    CHECK(strcmp(second, "ab-70000") == 0);
    free(first);
    free(second);
    return failures;
}
