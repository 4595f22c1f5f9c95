// Formats, but for floating point. The driver reads a program's format strings, and compiles
// this with only those of the WITH_ macros set that they need.
#include "format.h"

#include <stdbool.h>
#include <stddef.h>

#if WITH_LONG_LONG
typedef unsigned long long Number;
#elif WITH_LONG
typedef unsigned long Number;
#else
typedef unsigned Number;
#endif

typedef enum { SIZE_CHAR = -2, SIZE_SHORT, SIZE_INT, SIZE_LONG, SIZE_LONG_LONG } Size;

static void repeat(Sink *sink, char byte, int count) {
    while (count-- > 0)
        sink_put(sink, byte);
}

void __corewright_open_field(Field *field, const char *prefix, int length) {
    int padding = 0;
    if (WITH_WIDTHS) {
        for (const char *at = prefix; *at; at++)
            length++;
        field->width -= length;
        if (!(field->flags & FLAG_LEFT)) {
            padding = field->width;
            field->width = 0;
        }
    }
    repeat(field->sink, ' ', field->flags & FLAG_ZEROS ? 0 : padding);
    while (*prefix)
        sink_put(field->sink, *prefix++);
    repeat(field->sink, '0', field->flags & FLAG_ZEROS ? padding : 0);
}

static void put_string(Field *field, const char *text) {
    unsigned length = 0;
    while ((!WITH_DETAILS || length != (unsigned)field->precision) && text[length])
        length++;
    if (WITH_WIDTHS)
        __corewright_open_field(field, "", (int)length);
    while (length--)
        sink_put(field->sink, *text++);
}

static void put_number(Field *field, const char *prefix, Number value, unsigned base) {
    char digits[sizeof value * 3], *end = digits;
    if (value || !WITH_DETAILS || field->precision)
        do
            *end++ = digit_of(field, (unsigned)(value % base));
        while (value /= base);
    int length = (int)(end - digits), zeros = 0;
    if (WITH_DETAILS && field->precision >= 0) {
        field->flags &= ~FLAG_ZEROS;
        zeros = field->precision > length ? field->precision - length : 0;
    }
    if (WITH_DETAILS && base == 8 && field->flags & FLAG_ALTERNATE && !zeros)
        zeros = !length || end[-1] != '0';
    __corewright_open_field(field, prefix, zeros + length);
    repeat(field->sink, '0', zeros);
    while (end != digits)
        sink_put(field->sink, *--end);
}

static Number take_number(va_list *values, Size size, bool is_signed) {
    if (WITH_LONG_LONG && size == SIZE_LONG_LONG)
        return (Number)va_arg(*values, long long);
    if (WITH_LONG && size == SIZE_LONG) {
        long value = va_arg(*values, long);
        return is_signed ? (Number)value : (unsigned long)value;
    }
    int value = va_arg(*values, int);
    if (WITH_DETAILS && size == SIZE_SHORT)
        value = is_signed ? (short)value : (unsigned short)value;
    if (WITH_DETAILS && size == SIZE_CHAR)
        value = is_signed ? (signed char)value : (unsigned char)value;
    return is_signed ? (Number)value : (unsigned)value;
}

static void put_integer(Field *field, va_list *values, Size size) {
    char letter = field->letter;
    bool is_signed = letter == 'd' || letter == 'i';
    unsigned base = is_signed || letter == 'u' ? 10 : WITH_DETAILS && letter == 'o' ? 8 : 16;
    Number value = take_number(values, size, is_signed);
    const char *prefix = "";
    if (is_signed && value > (Number)-1 / 2) {
        prefix = "-";
        value = -value;
    } else if (WITH_DETAILS && is_signed) {
        prefix = sign_of(field, false);
    } else if (WITH_DETAILS && base == 16 &&
               (letter == 'p' || (value && field->flags & FLAG_ALTERNATE))) {
        prefix = letter == 'X' ? "0X" : "0x";
    }
    put_number(field, prefix, value, base);
}

// Little-endian, as all of C's data is.
static void store_count(unsigned char *bytes, Size size, unsigned count) {
    static const char sizes[] = {1, sizeof(short), sizeof(int), sizeof(long), sizeof(long long)};
    for (int i = 0; i < sizes[size - SIZE_CHAR]; i++, count >>= 8)
        bytes[i] = (unsigned char)count;
}

static void convert(Field *field, va_list *values, Size size) {
    char letter = field->letter, lower = (char)(letter | 0x20);
    if (letter == 's') {
        const char *text = va_arg(*values, const char *);
        put_string(field, WITH_DETAILS && !text ? "(null)" : text);
    } else if (letter == 'c' || letter == '%') {
        if (WITH_WIDTHS)
            __corewright_open_field(field, "", 1);
        sink_put(field->sink, (char)(letter == 'c' ? va_arg(*values, int) : letter));
    } else if (WITH_DETAILS && letter == 'n') {
        store_count(va_arg(*values, void *), size, field->sink->count);
    } else if (WITH_FLOATS && (lower == 'a' || (lower >= 'e' && lower <= 'g'))) {
        union {
            double value;
            uint64_t bits;
        } number = {va_arg(*values, double)};
        __corewright_format_float(field, number.bits);
    } else {
        put_integer(field, values, size);
    }
    if (WITH_WIDTHS)
        repeat(field->sink, ' ', field->width);
}

static unsigned flag_of(char mark) {
    if (WITH_DETAILS && (mark == '+' || mark == ' ' || mark == '#'))
        return mark == '+' ? FLAG_PLUS : mark == ' ' ? FLAG_BLANK : FLAG_ALTERNATE;
    return mark == '-' ? FLAG_LEFT : mark == '0' ? FLAG_ZEROS : 0;
}

static const char *read_count(const char *at, va_list *values, int *count) {
    if (WITH_DETAILS && *at == '*') {
        *count = va_arg(*values, int);
        return at + 1;
    }
    for (*count = 0; *at >= '0' && *at <= '9'; at++)
        *count = *count * 10 + (*at - '0');
    return at;
}

static const char *read_layout(const char *at, va_list *values, Field *field) {
    for (unsigned flag; (flag = flag_of(*at)); at++)
        field->flags |= flag;
    at = read_count(at, values, &field->width);
    if (WITH_DETAILS && field->width < 0) {
        field->flags |= FLAG_LEFT;
        field->width = -field->width;
    }
    return WITH_DETAILS && *at == '.' ? read_count(at + 1, values, &field->precision) : at;
}

static const char *read_size(const char *at, Size *size) {
    for (;; at++) {
        if (WITH_LONG && *at == 'l')
            ++*size;
        else if (WITH_DETAILS && *at == 'h')
            --*size;
        else if (WITH_LONG_LONG && *at == 'j')
            *size = SIZE_LONG_LONG;
        else if (WITH_DETAILS && (*at == 'z' || *at == 't' || *at == 'L'))
            *size = sizeof(size_t) > sizeof(int) ? SIZE_LONG : SIZE_INT;
        else
            return at;
    }
}

int __corewright_format(Sink *sink, const char *format, va_list values) {
    va_list rest;
    va_copy(rest, values);
    for (const char *at = format; *at; at++) {
        if (*at != '%') {
            sink_put(sink, *at);
            continue;
        }
        Field field = {sink, .precision = -1};
        Size size = SIZE_INT;
        at = read_size(WITH_WIDTHS ? read_layout(at + 1, &rest, &field) : at + 1, &size);
        field.letter = *at;
        if (!field.letter)
            break;
        convert(&field, &rest, size);
    }
    va_end(rest);
    return (int)sink->count;
}
