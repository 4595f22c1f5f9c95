// Reads by a format. As with format.c, the driver sets only the WITH_ macros that a program needs.
#include "scan.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../system/large.h"

#if WITH_LONG_LONG
typedef unsigned long long Number;
#elif WITH_LONG
typedef unsigned long Number;
#else
typedef unsigned Number;
#endif

enum { MAX_REAL_LENGTH = 350, NO_DIGIT = 16 };

// One conversion, such as `%8ld`.
typedef struct {
    Source *source;
    unsigned width; // that is left
    unsigned size;  // of the place, if the format gives one
    void *place;    // NULL: the value is dropped
    char *copy;     // not NULL: the bytes that are taken go here
} Field;

static int peek(Source *source) {
    if (source->next == NOT_READ)
        source->next = source->get(source);
    return source->next;
}

static void advance(Source *source) {
    source->next = NOT_READ;
    source->count++;
}

static bool is_blank(int byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static void skip_blanks(Source *source) {
    while (is_blank(peek(source)))
        advance(source);
}

static int next_in(const Field *field) {
    return field->width ? peek(field->source) : EOF;
}

static void take(Field *field) {
    if (field->copy)
        *field->copy++ = (char)field->source->next;
    advance(field->source);
    field->width--;
}

// Letters match in either case.
static bool accept(Field *field, char wanted) {
    bool is_there = (next_in(field) | (wanted >= 'a' ? 0x20 : 0)) == wanted;
    if (is_there)
        take(field);
    return is_there;
}

static bool accept_minus(Field *field) {
    return !accept(field, '+') && accept(field, '-');
}

static unsigned next_digit(const Field *field) {
    unsigned byte = (unsigned)next_in(field), letter = (byte | 0x20) - 'a';
    return byte - '0' < 10 ? byte - '0' : letter < 6 ? letter + 10 : NO_DIGIT;
}

static bool take_digits(Field *field, unsigned base, Number *value) {
    unsigned width = field->width;
    for (unsigned digit; (digit = next_digit(field)) < base; take(field))
        *value = *value * base + digit;
    return field->width != width;
}

// Little-endian, as all of C's data is.
static void store(const Field *field, Number value) {
    unsigned char *bytes = field->place;
    for (unsigned left = field->size ? field->size : sizeof(int); bytes && left--; value >>= 8)
        *bytes++ = (unsigned char)value;
}

static bool scan_integer(Field *field, char letter) {
    unsigned base = letter == 'o' ? 8 : letter == 'x' || letter == 'p' ? 16 : 10;
    bool is_negative = accept_minus(field), has_zero = accept(field, '0');
    if (has_zero && (base == 16 || letter == 'i'))
        base = accept(field, 'x') || base == 16 ? 16 : 8;
    Number value = 0;
    if (!take_digits(field, base, &value) && !has_zero)
        return false;
    store(field, is_negative ? -value : value);
    return true;
}

static bool accept_word(Field *field, const char *word) {
    while (*word && accept(field, *word))
        word++;
    return !*word;
}

static bool take_real(Field *field) {
    Number ignored = 0;
    accept_minus(field);
    if (accept(field, 'i'))
        return accept_word(field, "nf") && (!accept(field, 'i') || accept_word(field, "nity"));
    if (accept(field, 'n'))
        return accept_word(field, "an");
    bool has_digits = accept(field, '0');
    unsigned base = has_digits && accept(field, 'x') ? 16 : 10;
    has_digits |= take_digits(field, base, &ignored);
    has_digits |= accept(field, '.') && take_digits(field, base, &ignored);
    if (has_digits && accept(field, base == 16 ? 'p' : 'e')) {
        accept_minus(field);
        take_digits(field, 10, &ignored);
    }
    return has_digits;
}

static bool scan_real(Field *field) {
    LARGE_LOCAL char text[MAX_REAL_LENGTH + 1];
    field->copy = text;
    field->width = field->width < MAX_REAL_LENGTH ? field->width : MAX_REAL_LENGTH;
    bool is_real = take_real(field);
    *field->copy = '\0';
    field->copy = NULL;
    if (is_real && field->place && field->size)
        *(double *)field->place = strtod(text, NULL);
    else if (is_real && field->place)
        *(float *)field->place = strtof(text, NULL);
    return is_real;
}

// A set lies between `[` and `end`.
static bool set_has(const char *set, const char *end, int byte) {
    bool is_inverse = *set == '^';
    for (const unsigned char *at = (const unsigned char *)set + is_inverse; (char *)at < end;
         at++) {
        int least = *at;
        if (at[1] == '-' && (char *)at + 2 < end)
            at += 2;
        if (byte >= least && byte <= *at)
            return !is_inverse;
    }
    return is_inverse;
}

// Leaves `*at` on the conversion's last character.
static bool scan_text(Field *field, const char **at) {
    char letter = **at;
    const char *set = *at + 1;
    if (letter == '[')
        for (*at = set + (*set == '^'); **at && *++*at && **at != ']';)
            continue;
    unsigned width = field->width;
    field->copy = field->place;
    for (int byte; (byte = next_in(field)) != EOF; take(field))
        if (letter == 's' ? is_blank(byte) : letter == '[' && !set_has(set, *at, byte))
            break;
    if (field->width == width || !**at)
        return false;
    if (field->copy && letter != 'c')
        *field->copy = '\0';
    return true;
}

static const char *read_layout(const char *at, Field *field) {
    for (; *at >= '0' && *at <= '9'; at++)
        field->width = field->width * 10 + (unsigned)(*at - '0');
    for (;; at++) {
        if (*at == 'h')
            field->size = field->size ? 1 : sizeof(short);
        else if (*at == 'l' || *at == 'j' || *at == 'L')
            field->size = field->size || *at != 'l' ? sizeof(long long) : sizeof(long);
        else if (*at != 'z' && *at != 't')
            break;
    }
    if (!field->width)
        field->width = *at == 'c' ? 1 : UINT_MAX;
    return at;
}

static bool convert(Field *field, const char **at) {
    char letter = **at, lower = (char)(letter | 0x20);
    if (letter == 'c' || letter == 's' || letter == '[')
        return scan_text(field, at);
    if (WITH_FLOATS && (lower == 'a' || (lower >= 'e' && lower <= 'g')))
        return scan_real(field);
    return letter && scan_integer(field, lower);
}

int __corewright_scan(Source *source, const char *format, va_list places) {
    int count = 0;
    for (const char *at = format; *at; at++) {
        Field field = {source};
        bool has_percent = *at == '%', converts = has_percent && *++at != '%';
        if (converts) {
            field.place = *at == '*' ? NULL : va_arg(places, void *);
            at = read_layout(at + (*at == '*'), &field);
        }
        if (has_percent ? *at != 'c' && *at != '[' && *at != 'n' : is_blank(*at))
            skip_blanks(source);
        if (converts && *at == 'n')
            store(&field, source->count);
        else if (is_blank(*at))
            continue;
        else if (peek(source) == EOF)
            return count ? count : EOF;
        else if (converts ? !convert(&field, &at) : source->next != (unsigned char)*at)
            break;
        else if (converts)
            count += field.place != NULL;
        else
            advance(source);
    }
    return count;
}
