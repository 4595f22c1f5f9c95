// Prints a double exactly, by doubling or halving its decimal digits. That needs neither
// floating-point arithmetic nor the heap.
#include <stdbool.h>

#include "../system/large.h"
#include "format.h"

enum {
    FRACTION_BITS = 52,
    EXPONENT_BIAS = 1023,
    SPECIAL_EXPONENT = 0x7ff,
    MAX_DIGITS = 768,                    // that a double has
    MAX_STEP = sizeof(unsigned) * 8 - 4, // a digit shifted so far still fits
    STEP_DIGITS = 9                      // that one step can add in front
};

// The number 0.DIGITS times base^point. Neither the first nor the last digit is 0.
typedef struct {
    unsigned char digits[MAX_DIGITS + STEP_DIGITS];
    int count, point;
} Digits;

static unsigned digit_at(const Digits *number, int index) {
    return index >= 0 && index < number->count ? number->digits[index] : 0;
}

static void trim(Digits *number) {
    while (number->count && !number->digits[number->count - 1])
        number->count--;
}

// Multiplies a whole number by 2^step, and adds `carry`.
static void shift_left(Digits *number, int step, unsigned carry) {
    int first = number->point + STEP_DIGITS;
    for (int i = number->point - 1; i >= 0 || carry; i--) {
        carry += digit_at(number, i) << step;
        number->digits[--first] = (unsigned char)(carry % 10);
        carry /= 10;
    }
    number->count = number->point += STEP_DIGITS - first;
    for (int i = 0; i < number->count; i++)
        number->digits[i] = number->digits[first + i];
}

static void shift_right(Digits *number, int step) {
    unsigned rest = 0;
    int count = 0;
    for (int i = 0; i < number->count || rest; i++) {
        rest = rest * 10 + digit_at(number, i);
        if (count || rest >> step)
            number->digits[count++] = (unsigned char)(rest >> step);
        else
            number->point--;
        rest &= (1U << step) - 1;
    }
    number->count = count;
}

static void to_decimal(Digits *number, uint64_t significand, int exponent) {
    number->count = number->point = 0;
    if (!significand) {
        number->point = 1;
        return;
    }
    for (int i = 0; i < 8; i++, significand <<= 8)
        shift_left(number, 8, (unsigned)(significand >> 56));
    for (int left = exponent; left > 0; left -= MAX_STEP)
        shift_left(number, left < MAX_STEP ? left : MAX_STEP, 0);
    for (int left = -exponent; left > 0; left -= MAX_STEP)
        shift_right(number, left < MAX_STEP ? left : MAX_STEP);
    trim(number);
}

static void to_hex(Digits *number, uint64_t significand) {
    number->count = FRACTION_BITS / 4 + 1;
    number->point = 1;
    for (int i = number->count - 1; i >= 0; i--, significand >>= 4)
        number->digits[i] = significand & 15;
    trim(number);
}

// To the nearest number of so many digits; to the even one of two.
static void round_to(Digits *number, int count, unsigned base) {
    if (count >= number->count)
        return;
    unsigned next = digit_at(number, count);
    bool is_tie = next == base / 2 && count + 1 == number->count;
    number->count = count < 0 ? 0 : count;
    if (is_tie ? digit_at(number, count - 1) & 1 : next >= base / 2) {
        while (number->count && number->digits[number->count - 1] == base - 1)
            number->count--;
        if (!number->count) {
            number->digits[number->count++] = 0;
            number->point++;
        }
        number->digits[number->count - 1]++;
    }
    trim(number);
}

// Writes backward, and returns the start.
static char *spell_exponent(char *end, char letter, int exponent, int least_digits) {
    *--end = '\0';
    for (int left = exponent < 0 ? -exponent : exponent; least_digits-- > 0 || left; left /= 10)
        *--end = (char)('0' + left % 10);
    *--end = exponent < 0 ? '-' : '+';
    *--end = letter;
    return end;
}

static void put_text(Field *field, const char *text) {
    while (*text)
        sink_put(field->sink, *text++);
}

static void put_digits(Field *field, const char *prefix, const Digits *number, const char *suffix) {
    int whole = number->point > 0 ? number->point : 1;
    bool has_point = field->precision || field->flags & FLAG_ALTERNATE;
    int length = whole + has_point + field->precision;
    for (const char *at = suffix; *at; at++)
        length++;
    __corewright_open_field(field, prefix, length);
    for (int i = -whole; i < field->precision; i++) {
        sink_put(field->sink, digit_of(field, digit_at(number, number->point + i)));
        if (i == -1 && has_point)
            sink_put(field->sink, '.');
    }
    put_text(field, suffix);
}

static void put_decimal(Field *field, const char *sign, Digits *number) {
    char style = (char)(field->letter | 0x20), room[8];
    const char *suffix = "";
    int precision = field->precision < 0 ? 6 : field->precision;
    if (style == 'g' && precision)
        precision--;
    round_to(number, precision + (style == 'f' ? number->point : 1), 10);
    int exponent = number->point - 1;
    if (style == 'e' || (style == 'g' && (exponent < -4 || exponent > precision))) {
        suffix = spell_exponent(room + sizeof room, digit_of(field, 0xe), exponent, 2);
        number->point = 1;
    } else if (style == 'g') {
        precision -= exponent;
    }
    if (style == 'g' && !(field->flags & FLAG_ALTERNATE))
        precision = number->count > number->point ? number->count - number->point : 0;
    field->precision = precision;
    put_digits(field, sign, number, suffix);
}

static void put_hex(Field *field, const char *sign, Digits *number, int exponent) {
    char prefix[] = {*sign, '0', (char)(field->letter + 'x' - 'a'), '\0'}, room[8];
    if (field->precision < 0)
        field->precision = number->count ? number->count - 1 : 0;
    round_to(number, field->precision + 1, 16);
    put_digits(field, prefix + !*sign, number,
               spell_exponent(room + sizeof room, (char)(field->letter + 'p' - 'a'), exponent, 1));
}

void __corewright_format_float(Field *field, uint64_t bits) {
    const char *sign = sign_of(field, (int)(bits >> 63));
    int exponent = (int)(bits >> FRACTION_BITS) & SPECIAL_EXPONENT;
    uint64_t significand = bits & (((uint64_t)1 << FRACTION_BITS) - 1);
    if (exponent == SPECIAL_EXPONENT) {
        static const char names[2][2][4] = {{"INF", "NAN"}, {"inf", "nan"}};
        field->flags &= ~FLAG_ZEROS;
        __corewright_open_field(field, sign, 3);
        put_text(field, names[field->letter >= 'a'][significand != 0]);
        return;
    }
    if (exponent)
        significand |= (uint64_t)1 << FRACTION_BITS;
    exponent = significand ? (exponent ? exponent : 1) - EXPONENT_BIAS : 0;
    LARGE_LOCAL Digits number;
    if ((field->letter | 0x20) == 'a') {
        to_hex(&number, significand);
        put_hex(field, sign, &number, exponent);
    } else {
        to_decimal(&number, significand, exponent - FRACTION_BITS);
        put_decimal(field, sign, &number);
    }
}
