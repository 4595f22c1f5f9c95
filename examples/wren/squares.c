// corewright run examples/wren/wren.isa examples/wren/squares.c
#include <stdio.h>

int main(void) {
    for (long n = 1; n < 1000; n *= 20)
        printf("%ld squared is %ld\n", n, n * n);
}
