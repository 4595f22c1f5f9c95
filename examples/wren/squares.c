// expect: 1 squared is 1
// expect: 20 squared is 400
// expect: 400 squared is 160000
#include <stdio.h>

int main(void) {
    for (long n = 1; n < 1000; n *= 20)
        printf("%ld squared is %ld\n", n, n * n);
}
