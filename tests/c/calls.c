#include <stdarg.h>

#include "check.h"

typedef struct {
    char a, b, c;
} Small;
typedef struct {
    int64_t parts[3];
} Large;

static int64_t sum_list(const char *kinds, va_list values) {
    int64_t sum = 0;
    for (; *kinds; kinds++)
        switch (*kinds) { // NOLINTBEGIN(bugprone-branch-clone): the types differ
        case 'i': sum += va_arg(values, int); break;
        case 'l': sum += va_arg(values, long); break;
        case 'q': sum += va_arg(values, long long); break;
        case 'd': sum += (int64_t)va_arg(values, double); break;
        case 'p': sum += *va_arg(values, char *); break;
        case 's': sum += va_arg(values, Small).c; break;
        case 'L': sum += va_arg(values, Large).parts[2]; break;
        case 'c': sum += (int64_t) __imag__ va_arg(values, _Complex double); break;
        } // NOLINTEND(bugprone-branch-clone)
    return sum;
}

APART int64_t sum_twice(const char *kinds, ...) {
    va_list values, copy;
    va_start(values, kinds);
    va_copy(copy, values);
    int64_t sum = sum_list(kinds, values) + sum_list(kinds, copy);
    va_end(copy);
    va_end(values);
    return sum;
}

APART int64_t many(char a, int64_t b, short c, int32_t d, int64_t e, unsigned char f, int64_t g,
                   signed char h, double i, int64_t j) {
    return a + b + c + d + e + f + g + h + (int64_t)i + j;
}

static int add(int a, int b) {
    return a + b;
}
static int subtract(int a, int b) {
    return a - b;
}
int (*operations[])(int, int) = {add, subtract};
APART int (*chosen(int index))(int, int) {
    return operations[index];
}

APART int ackermann(int m, int n) {
    return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1);
}

int main(void) {
    CHECK(sum_twice("") == 0);
    CHECK(sum_twice("iqiqld", -1, 1LL << 33, 'a', -5LL, 70000L, 2.5F) == 2 * ((1LL << 33) + 70093));
    CHECK(sum_twice("spLsci", (Small){1, 2, 3}, "\4", (Large){{5, 6, 7}}, (Small){0, 0, 8},
                    __builtin_complex(1.0, 9.0), 10) == 82);
    CHECK(many(HIDDEN(1), 1LL << 35, -3, 100000, 5, 255, -7, -8, 9, 10) == (1LL << 35) + 100262);
    CHECK(chosen(HIDDEN(0))(5, 3) == 8 && chosen(HIDDEN(1))(5, 3) == 2);
    CHECK(chosen(HIDDEN(1)) == subtract);
    CHECK(ackermann(HIDDEN(2), 3) == 9);
    return failures;
}
