#include <stdatomic.h>

#include "check.h"

APART int interpret(const char *code) {
    static void *const steps[] = {&&stop, &&add, &&twice};
    static const int distances[] = {0, &&twice - &&add};
    int value = 0;
    goto *steps[(int)*code++];
add:
    value += 3;
    if (*code == 9)
        goto *(&&add + distances[code++ != 0]);
    goto *steps[(int)*code++];
twice:
    value *= 2;
    goto *steps[(int)*code++];
stop:
    return value;
}

APART int classify(int64_t value) {
    switch (value) {
    case INT64_MIN: return 1;
    case -1: return 2;
    case 10 ... 19: return 3;
    case 1LL << 40: return 4;
    default: return 0;
    }
}

APART void copy(char *to, const char *from, int count) {
    switch (count % 3) {
        for (; count > 0; count -= 3) {
        case 0: *to++ = *from++; // fall through
        case 2: *to++ = *from++; // fall through
        case 1: *to++ = *from++;
        }
    }
}

static void count_down(int **counter) {
    --**counter;
}

atomic_int shared = 5;
_Atomic int64_t wide;
_Atomic struct Triple { int32_t a, b, c; } triple;

int main(void) {
    CHECK(interpret(HIDDEN(&"\1\2\1\11\1"[0])) == 21);
    CHECK(classify(HIDDEN(INT64_MIN)) == 1 && classify(-1) == 2 && classify(HIDDEN(19)) == 3);
    CHECK(classify(HIDDEN(1LL << 40)) == 4 && classify(HIDDEN((1LL << 32) + 10)) == 0);
    char text[9] = "";
    copy(text, "abcdefgh", HIDDEN(7));
    CHECK(text[6] == 'g' && !text[7]);

    int open = 1;
    {
        __attribute__((cleanup(count_down))) int *guard = &open;
        CHECK(*guard == 1);
    }
    CHECK(open == 0);

    int given = HIDDEN(4), taken;
    __asm__ volatile("" : "=r"(taken), "+r"(open) : "0"(given) : "memory");
    CHECK(taken == 4 && open == 0);

    int expected = 6;
    CHECK(!atomic_compare_exchange_strong(&shared, &expected, 9) && expected == 5);
    CHECK(atomic_compare_exchange_strong(&shared, &expected, 9) && shared == 9);
    CHECK(atomic_fetch_sub(&shared, 2) == 9 && atomic_exchange(&shared, 1) == 7);
    atomic_thread_fence(memory_order_seq_cst);
    atomic_flag flag = ATOMIC_FLAG_INIT;
    CHECK(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
    wide += 1LL << 35;
    wide *= 3;
    CHECK(wide == 3LL << 35);
    struct Triple old = {0}, fresh = {1, 2, 3};
    CHECK(atomic_compare_exchange_strong(&triple, &old, fresh) && (old = triple, old.c == 3));
    CHECK(!atomic_compare_exchange_strong(&triple, &(struct Triple){0}, old));
    triple = (struct Triple){4};
    CHECK(atomic_exchange(&triple, fresh).a == 4);
    return failures;
}
