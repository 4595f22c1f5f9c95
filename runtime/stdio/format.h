// The parts of `printf`. newlib's small one cannot print `long long`, `%zu` or `%hhd`, and
// brings its streams and the heap along, which leaves no room in a machine of a few KB.
#pragma once

#include <stdarg.h>
#include <stdint.h>

typedef struct Sink Sink;

struct Sink {
    void (*put)(char byte, Sink *sink);
    unsigned count; // of the bytes so far
};

enum { FLAG_LEFT = 1, FLAG_ZEROS = 2, FLAG_PLUS = 4, FLAG_BLANK = 8, FLAG_ALTERNATE = 16 };

// One conversion, such as `%-8.3f`.
typedef struct {
    Sink *sink;
    unsigned flags;
    int width;
    int precision; // negative: none
    char letter;
} Field;

static inline void sink_put(Sink *sink, char byte) {
    sink->put(byte, sink);
    sink->count++;
}

static inline const char *sign_of(const Field *field, int is_negative) {
    return is_negative                 ? "-"
           : field->flags & FLAG_PLUS  ? "+"
           : field->flags & FLAG_BLANK ? " "
                                       : "";
}

// In the letter case of the conversion.
static inline char digit_of(const Field *field, unsigned value) {
    return (char)(value < 10 ? '0' + value : ('A' - 10 + value) | (field->letter & 0x20));
}

// Returns the sink's count.
int __corewright_format(Sink *sink, const char *format, va_list values);

// Writes what comes before `length` bytes of text: blanks, the prefix, zeros. What is left of the
// width is filled after the text.
void __corewright_open_field(Field *field, const char *prefix, int length);

void __corewright_format_float(Field *field, uint64_t bits);
