// Reads floating point exactly, by halving or doubling its decimal digits. That is slow, but needs
// neither floating-point arithmetic nor the heap.
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../system/large.h"

enum {
    MAX_DIGITS = 800,  // more than can decide the rounding of a double
    MAX_POINT = 330,   // beyond which every number is 0 or infinite
    MAX_POWER = 20000, // that is told apart from higher ones
    NO_DIGIT = 16
};

// The number 0.DIGITS times base^point.
typedef struct {
    unsigned char digits[MAX_DIGITS + 1];
    int count, point;
    bool has_more; // digits that are not 0 were dropped
} Digits;

typedef struct {
    int fraction_bits, bias;
} Format;

static void append(Digits *number, unsigned digit) {
    if (!number->count && !digit)
        number->point--;
    else if (number->count < MAX_DIGITS)
        number->digits[number->count++] = (unsigned char)digit;
    else
        number->has_more |= digit != 0;
}

static void halve(Digits *number, unsigned base) {
    int count = number->count;
    number->count = 0;
    unsigned rest = 0;
    for (int i = 0; i < count || rest; i++) {
        unsigned sum = (rest ? base : 0) + (i < count ? number->digits[i] : 0);
        append(number, sum / 2);
        rest = sum % 2;
    }
}

static void redouble(Digits *number, unsigned base) {
    bool carry = false;
    for (int i = number->count; i--;) {
        unsigned sum = number->digits[i] * 2U + carry;
        carry = sum >= base;
        number->digits[i] = (unsigned char)(carry ? sum - base : sum);
    }
    if (!carry)
        return;
    memmove(number->digits + 1, number->digits, (size_t)number->count);
    number->digits[0] = 1;
    number->point++;
    if (++number->count > MAX_DIGITS)
        number->has_more |= number->digits[--number->count] != 0;
}

// Brings a number that is not 0 to at least 1 and below 2. Returns the power of 2 that it has lost.
static int normalize(Digits *number, unsigned base) {
    int exponent = 0;
    for (; number->point < 1; exponent--)
        redouble(number, base);
    for (; number->point > 1 || number->digits[0] > 1; exponent++)
        halve(number, base);
    return exponent;
}

static bool take_bit(Digits *number, unsigned base) {
    bool bit = number->digits[0];
    number->digits[0] = 0;
    redouble(number, base);
    return bit;
}

static uint64_t infinite(const Format *format) {
    return (uint64_t)(2 * format->bias + 1) << format->fraction_bits;
}

static uint64_t rounded(Digits *number, unsigned base, int exponent, const Format *format) {
    if (abs(number->point) > MAX_POINT)
        return number->point > 0 ? infinite(format) : 0;
    exponent += normalize(number, base) + format->bias - 1;
    int count = format->fraction_bits + 1 + (exponent < 0 ? exponent : 0);
    if (exponent >= 2 * format->bias || count < 0)
        return count < 0 ? 0 : infinite(format);
    // The leading one goes into the exponent, and so does a carry from rounding.
    uint64_t bits = 0;
    while (count--)
        bits = bits * 2 + take_bit(number, base);
    bool is_half = take_bit(number, base), rounds_up = bits & 1 || number->has_more;
    for (int i = 0; i < number->count; i++)
        rounds_up |= number->digits[i] != 0;
    return ((uint64_t)(exponent < 0 ? 0 : exponent) << format->fraction_bits) + bits +
           (is_half && rounds_up);
}

static unsigned digit_of(char byte) {
    unsigned digit = (unsigned)byte - '0', letter = ((unsigned)byte | 0x20) - 'a';
    return digit < 10 ? digit : letter < 6 ? letter + 10 : NO_DIGIT;
}

static bool starts_digits(const char *at, unsigned base) {
    return digit_of(at[*at == '.']) < base;
}

static bool accept(const char **at, const char *word) {
    const char *next = *at;
    for (; *word; word++, next++)
        if ((*next | (*word >= 'a' ? 0x20 : 0)) != *word)
            return false;
    *at = next;
    return true;
}

static bool accept_minus(const char **at) {
    return !accept(at, "+") && accept(at, "-");
}

static int read_power(const char **at, const char *letter) {
    const char *next = *at;
    int power = 0;
    if (!accept(&next, letter))
        return 0;
    bool is_negative = accept_minus(&next);
    for (; digit_of(*next) < 10; *at = ++next)
        power = power < MAX_POWER / 10 ? power * 10 + (*next - '0') : MAX_POWER;
    return is_negative ? -power : power;
}

static uint64_t read_magnitude(const char **at, const Format *format) {
    LARGE_LOCAL Digits number;
    number.count = number.point = number.has_more = 0;
    const char *next = *at;
    unsigned base = accept(&next, "0x") && starts_digits(next, 16) ? 16 : 10;
    *at = base == 16 ? next : *at;
    for (; digit_of(**at) < base; ++*at, number.point++)
        append(&number, digit_of(**at));
    for (accept(at, "."); digit_of(**at) < base; ++*at)
        append(&number, digit_of(**at));
    int power = read_power(at, base == 16 ? "p" : "e");
    if (!number.count)
        return 0;
    number.point += base == 16 ? power / 4 : power;
    uint64_t bits = rounded(&number, base, base == 16 ? power % 4 : 0, format);
    if (!bits || bits == infinite(format))
        errno = ERANGE;
    return bits;
}

static void skip_nan_name(const char **at) {
    const char *next = *at;
    if (!accept(&next, "("))
        return;
    while (digit_of(*next) < 10 || *next == '_' || ((unsigned)*next | 0x20) - 'a' < 26)
        next++;
    if (accept(&next, ")"))
        *at = next;
}

// All but the sign, which goes to `is_negative`.
static uint64_t read_real(const char *text, char **end, const Format *format, bool *is_negative) {
    const char *at = text;
    uint64_t bits = infinite(format);
    while (*at == ' ' || (*at >= '\t' && *at <= '\r'))
        at++;
    *is_negative = accept_minus(&at);
    if (starts_digits(at, 10)) {
        bits = read_magnitude(&at, format);
    } else if (accept(&at, "inf")) {
        accept(&at, "inity");
    } else if (accept(&at, "nan")) {
        skip_nan_name(&at);
        bits |= bits >> 1;
    } else {
        at = text;
        bits = *is_negative = false;
    }
    if (end)
        *end = (char *)at;
    return bits;
}

#define READER(Real, Bits, name, ...)                                                              \
    Real name(const char *text, char **end) {                                                      \
        bool is_negative;                                                                          \
        union {                                                                                    \
            Bits bits;                                                                             \
            Real value;                                                                            \
        } number = {(Bits)read_real(text, end, &(Format){__VA_ARGS__}, &is_negative)};             \
        return is_negative ? -number.value : number.value;                                         \
    }

READER(double, uint64_t, strtod, 52, 1023)
READER(float, uint32_t, strtof, 23, 127)
