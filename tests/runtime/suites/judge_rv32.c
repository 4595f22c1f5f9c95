// Start-up and system calls for programs that clang's own back end compiles, under qemu-riscv32.
enum { WRITE = 64, EXIT = 93 };

int main(int count, char **arguments);

static long ask(long number, long first, const void *second, long third) {
    register long a0 __asm__("a0") = first, a2 __asm__("a2") = third, a7 __asm__("a7") = number;
    register const void *a1 __asm__("a1") = second;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

void _exit(int status) {
    ask(EXIT, status, 0, 0);
}

int _write(int file, const void *bytes, unsigned count) {
    return (int)ask(WRITE, file, bytes, (long)count);
}

#ifdef WITH_NEWLIB
void exit(int status);

void *_sbrk(int change) {
    static _Alignas(8) char heap[1 << 24];
    static int used;
    return heap + (used += change) - change;
}

#define FAILING(name)                                                                              \
    int name(void) {                                                                               \
        return -1;                                                                                 \
    }
FAILING(_close)
FAILING(_fstat)
FAILING(_getpid)
FAILING(_isatty)
FAILING(_kill)
FAILING(_lseek)
FAILING(_read)

void _start(void) {
    extern void (*__init_array_start[])(void), (*__init_array_end[])(void);
    static char *none[1];
    for (void (**construct)(void) = __init_array_start; construct != __init_array_end; construct++)
        (*construct)();
    exit(main(0, none));
}
#else
int putchar(int byte) {
    return _write(1, &byte, 1);
}

void *memcpy(char *to, const char *from, unsigned count) {
    while (count--)
        to[count] = from[count];
    return to;
}

void *memset(char *to, int byte, unsigned count) {
    while (count--)
        to[count] = (char)byte;
    return to;
}

void _start(void) {
    _exit(main(0, 0));
}
#endif
