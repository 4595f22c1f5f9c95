// The printf family. src/driver/runtime/formats.c lists these functions, to find their formats.
#include <stdbool.h>
#include <stdio.h>

#include "format.h"
#include "variadic.h"

typedef struct {
    Sink sink;
    FILE *stream;
    bool has_failed;
} StreamSink;

typedef struct {
    Sink sink;
    char *buffer;
    size_t size;
} BufferSink;

static void put_in_output(char byte, Sink *sink) {
    (void)sink;
    putchar(byte);
}

static void put_in_stream(char byte, Sink *sink) {
    StreamSink *to = (StreamSink *)sink;
    to->has_failed |= fputc(byte, to->stream) == EOF;
}

static void put_in_buffer(char byte, Sink *sink) {
    const BufferSink *to = (BufferSink *)sink;
    if (sink->count < to->size)
        to->buffer[sink->count] = byte;
}

static int print(const char *format, va_list values) {
    return __corewright_format(&(Sink){put_in_output}, format, values);
}

static int print_to_stream(FILE *stream, const char *format, va_list values) {
    StreamSink to = {{put_in_stream}, stream};
    int count = __corewright_format(&to.sink, format, values);
    return to.has_failed ? EOF : count;
}

static int print_to_buffer(char *buffer, size_t size, const char *format, va_list values) {
    BufferSink to = {{put_in_buffer}, buffer, size};
    int count = __corewright_format(&to.sink, format, values);
    if (size)
        buffer[to.sink.count < size ? to.sink.count : size - 1] = '\0';
    return count;
}

WITH_AND_WITHOUT_LIST(printf, print(format, values), const char *format)
WITH_AND_WITHOUT_LIST(fprintf, print_to_stream(stream, format, values), FILE *stream,
                      const char *format)
WITH_AND_WITHOUT_LIST(sprintf, print_to_buffer(buffer, SIZE_MAX, format, values), char *buffer,
                      const char *format)
WITH_AND_WITHOUT_LIST(snprintf, print_to_buffer(buffer, size, format, values), char *buffer,
                      size_t size, const char *format)

// newlib's own code, such as that of `assert`, prints with these.
int iprintf(const char *format, ...) __attribute__((alias("printf")));
int fiprintf(FILE *stream, const char *format, ...) __attribute__((alias("fprintf")));
int siprintf(char *buffer, const char *format, ...) __attribute__((alias("sprintf")));
int sniprintf(char *buffer, size_t size, const char *format, ...)
    __attribute__((alias("snprintf")));
