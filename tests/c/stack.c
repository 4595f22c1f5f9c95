#include <alloca.h>
#include <setjmp.h>
#include <string.h>

#include "check.h"

APART int last_of(const char *bytes, int count) {
    return bytes[count - 1];
}
APART int is_aligned(void *address, uintptr_t step) {
    return HIDDEN((uintptr_t)address) % step == 0;
}

// Together the arrays would fill any stack.
APART int32_t in_turn(int size) {
    int32_t sum = 0;
    for (int i = 0; i < 2000; i++) {
        char bytes[size + i % 7];
        memset(bytes, i % 100, sizeof bytes);
        sum += last_of(bytes, (int)sizeof bytes);
    }
    return sum;
}

APART int together(int count) {
    char *all[5];
    for (int i = 0; i < 5; i++)
        memset(all[i] = alloca(count + i), i, count + i);
    return last_of(all[1], count + 1) + 10 * last_of(all[4], count + 4) + 100 * all[2][0];
}

APART int all_aligned(int depth) {
    char odd[depth];
    _Alignas(64) char wide[3];
    _Alignas(16) char narrow[1];
    int64_t number;
    return is_aligned(odd, 1) && is_aligned(wide, 64) && is_aligned(narrow, 16) &&
           is_aligned(&number, _Alignof(int64_t)) && (depth == 1 || all_aligned(depth - 1));
}

APART void fill(char *bytes, int value) {
    memset(bytes, value, 40);
}

// `early` and `late` may share their room, but neither may take that of `whole` or `each`.
APART int in_scopes(int rounds) {
    char whole[40];
    int sum = 0;
    fill(whole, 1);
    for (int i = 0; i < rounds; i++) {
        char each[40];
        fill(each, 2);
        if (i % 2) {
            char early[50];
            fill(early, 4);
            sum += last_of(early, 40);
        } else {
            char late[60];
            fill(late, 8);
            sum += last_of(late, 40);
        }
        sum += last_of(each, 40) + last_of(whole, 40);
    }
    return sum;
}

static jmp_buf escape;

APART void descend(int depth, int answer) {
    volatile char room[20] = {0};
    if (!depth)
        longjmp(escape, answer);
    descend(depth - 1, answer + room[3]);
    failures++;
}

APART int jumps(int kept) {
    volatile int visits = 0;
    switch (setjmp(escape)) {
    case 0: visits += 1, descend(3, 7); break;
    case 7: visits += 10, descend(5, 0); break;
    case 1: visits += 100;
    }
    return visits + kept;
}

int main(void) {
    CHECK(in_turn(HIDDEN(900)) == 99000);
    CHECK(together(HIDDEN(3)) == 241);
    CHECK(all_aligned(HIDDEN(5)));
    CHECK(in_scopes(HIDDEN(3)) == 29);
    CHECK(jumps(HIDDEN(1000)) == 1111);
    return failures;
}
