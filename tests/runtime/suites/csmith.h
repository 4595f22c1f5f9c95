// Stands in for csmith's own header, whose table and printf would fill a small machine.
#include <limits.h>
#include <stdint.h>

#define STATIC static
#define FUNC_NAME(name) safe_##name
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <safe_math.h>

int putchar(int byte);

static uint32_t crc32_context;

static __attribute__((noinline)) void mix(uint32_t value) {
    crc32_context = (crc32_context << 1 | crc32_context >> 31) + (value ^ 0x9e3779b9);
}

static void platform_main_end(uint32_t checksum, int is_verbose) {
    (void)is_verbose;
    for (int i = 0; i < 8; i++, checksum >>= 4)
        putchar("0123456789abcdef"[checksum & 15]);
    putchar('\n');
}

#define transparent_crc(value, name, is_verbose)                                                   \
    do {                                                                                           \
        uint64_t bits = (value);                                                                   \
        mix((uint32_t)bits);                                                                       \
        if (sizeof(0 + (value)) > 4)                                                               \
            mix((uint32_t)(bits >> 32));                                                           \
    } while (0)
#define platform_main_begin()
#define crc32_gentab()
#define printf(...)
