// corewright run -t ember examples/c/hello.c
#include <stdio.h>

int main(void) {
    printf("Hello from a machine whose int has %d bits\n", (int)sizeof(int) * 8);
}
