#include "base/writer.h"

#include <stdio.h>

enum { STREAM_BUFFER_SIZE = 64 * 1024 };

Writer writer_streaming(Arena *arena, Drain *drain, void *context) {
    return (Writer){.arena = arena, .drain = drain, .context = context};
}

bool writer_flush(Writer *out) {
    if (out->drain && out->buffer.count) {
        if (!out->has_failed)
            out->has_failed = !out->drain(out->context, out->buffer.items, out->buffer.count);
        out->drained += out->buffer.count;
        out->buffer.count = 0;
    }
    return !out->has_failed;
}

void writer_make_room(Writer *out, size_t size) {
    if (out->buffer.capacity >= STREAM_BUFFER_SIZE)
        writer_flush(out);
    RESERVE(out->arena, out->buffer, MAX(size + 1, 64));
}

const char *writer_string(Writer *out) {
    *writer_claim(out, 0) = '\0';
    return out->buffer.items;
}

void write_format(Writer *out, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, values);
    va_end(values);
    va_start(values, format);
    vsnprintf(writer_claim(out, length), length + 1, format, values);
    va_end(values);
}

void write_printable(Writer *out, Text text) {
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.start[i];
        write_char(out, (char)(c == '\t' ? ' ' : c < ' ' || c == 0x7F ? '?' : c));
    }
}

void write_padding(Writer *out, uint64_t position) {
    uint64_t now = writer_position(out);
    if (position > now)
        memset(writer_claim(out, position - now), ' ', position - now);
}

static void write_bit_groups(Writer *out, uint64_t value, int digits, int group_bits,
                             const char *alphabet) {
    digits = MAX(digits, (bits_needed(value) + group_bits - 1) / group_bits);
    char *text = writer_claim(out, (size_t)digits);
    for (; digits--; value >>= group_bits)
        text[digits] = alphabet[value & bit_mask(group_bits)];
}

void write_hex(Writer *out, uint64_t value, int digits) {
    write_bit_groups(out, value, digits, 4, "0123456789ABCDEF");
}

void write_lower_hex(Writer *out, uint64_t value, int digits) {
    write_bit_groups(out, value, digits, 4, "0123456789abcdef");
}

void write_octal(Writer *out, uint64_t value, int digits) {
    write_bit_groups(out, value, digits, 3, "01234567");
}

void write_binary(Writer *out, uint64_t value, int digits) {
    write_bit_groups(out, value, digits, 1, "01");
}

void write_unsigned(Writer *out, uint64_t value) {
    char digits[20], *at = digits + sizeof digits;
    do {
        *--at = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    write_text(out, text_between(at, digits + sizeof digits));
}

void write_signed(Writer *out, int64_t value) {
    if (value < 0)
        write_char(out, '-');
    write_unsigned(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}
