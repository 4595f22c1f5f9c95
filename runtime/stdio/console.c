// Streams for a program that only reads and writes the console: no buffers, and no heap.
// The driver takes newlib's instead as soon as a program needs more of <stdio.h> than this.
#include <stdbool.h>
#include <stdio.h>

#include "../system/host.h"

// What `stdin`, `stdout` and `stderr` point at.
const struct __sFILE_fake __sf_fake_stdin, __sf_fake_stdout, __sf_fake_stderr;

static bool has_ended, has_pushed_byte;
static unsigned char pushed_byte;

int putchar(int byte) {
    __corewright_put((unsigned char)byte);
    return (unsigned char)byte;
}

int fputc(int byte, FILE *stream) {
    return putchar(byte);
}

int putc(int byte, FILE *stream) __attribute__((alias("fputc")));

int fputs(const char *text, FILE *stream) {
    while (*text)
        putchar(*text++);
    return 0;
}

int puts(const char *text) {
    fputs(text, NULL);
    return putchar('\n');
}

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    const char *bytes = items;
    for (size_t left = size * count; left; left--)
        putchar(*bytes++);
    return size ? count : 0;
}

int fflush(FILE *stream) {
    return 0;
}

int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    return 0;
}

void setbuf(FILE *stream, char *buffer) {
}

int getchar(void) {
    if (has_pushed_byte) {
        has_pushed_byte = false;
        return pushed_byte;
    }
    int byte = __corewright_get();
    has_ended = byte < 0;
    return has_ended ? EOF : byte;
}

int fgetc(FILE *stream) {
    return getchar();
}

int getc(FILE *stream) __attribute__((alias("fgetc")));

int ungetc(int byte, FILE *stream) {
    if (byte == EOF || has_pushed_byte)
        return EOF;
    has_ended = false;
    has_pushed_byte = true;
    return pushed_byte = (unsigned char)byte;
}

char *fgets(char *line, int size, FILE *stream) {
    int length = 0, byte = 0;
    while (length < size - 1 && byte != '\n' && (byte = getchar()) != EOF)
        line[length++] = (char)byte;
    if (size < 1 || (byte == EOF && !length))
        return NULL;
    line[length] = '\0';
    return line;
}

int feof(FILE *stream) {
    return has_ended && stream == (const FILE *)&__sf_fake_stdin;
}

int ferror(FILE *stream) {
    return 0;
}
