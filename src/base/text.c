#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>

#define LETTER_VALUES                                                                              \
    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33,    \
        34, 35, 36

const uint8_t letter_values[256] = {['0'] = 1,
                                    2,
                                    3,
                                    4,
                                    5,
                                    6,
                                    7,
                                    8,
                                    9,
                                    10,
                                    ['A'] = LETTER_VALUES,
                                    ['_'] = 37,
                                    ['a'] = LETTER_VALUES};

char *text_copy(Arena *arena, Text text) {
    char *copy = arena_alloc(arena, text.length + 1);
    return text.length ? memcpy(copy, text.start, text.length) : copy;
}

static char *convert_case(Arena *arena, Text text, int (*convert)(int)) {
    char *copy = text_copy(arena, text);
    for (size_t i = 0; i < text.length; i++)
        copy[i] = (char)convert((unsigned char)copy[i]);
    return copy;
}

char *text_join(Arena *arena, const char *first, const char *second) {
    size_t length = strlen(first), size = strlen(second) + 1;
    char *joined = arena_alloc(arena, length + size);
    memcpy(mempcpy(joined, first, length), second, size);
    return joined;
}

char *text_lower(Arena *arena, Text text) {
    return convert_case(arena, text, tolower);
}

Text text_trim(Text text) {
    const char *start = text.start, *end = start + text.length;
    while (start < end && blank_length(start))
        start += blank_length(start);
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return text_between(MIN(start, end), end);
}

bool text_is_any_case(Text text, const char *string) {
    return strlen(string) == text.length && strncasecmp(text.start, string, text.length) == 0;
}

bool ends_with_any_case(const char *string, const char *ending) {
    size_t length = strlen(string), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(string + length - ending_length, ending) == 0;
}

size_t character_length(const char *at) {
    unsigned char lead = (unsigned char)*at;
    size_t length = lead < 0xC2 || lead > 0xF4 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 1; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 1;
    return length;
}

size_t utf16_length(Text text) {
    size_t units = 0;
    for (size_t i = 0, bytes; i < text.length; i += bytes) {
        bytes = character_length(text.start + i);
        units += bytes == 4 ? 2 : 1;
    }
    return units;
}

uint32_t character_code(const char *at) {
    size_t length = character_length(at);
    if (length == 1)
        return (unsigned char)*at;
    uint32_t code = (unsigned char)*at & (0xFFU >> (length + 1));
    for (size_t i = 1; i < length; i++)
        code = code << 6 | (at[i] & 0x3F);
    return code;
}

size_t blank_length(const char *at) {
    if ((unsigned char)*at < 0x80)
        return *at == ' ' || *at == '\t' || *at == '\r' || *at == '\f' || *at == '\v';
    size_t length = character_length(at);
    uint32_t code = length > 1 ? character_code(at) : 0;
    bool is_blank = code == 0xA0 || (code >= 0x2000 && code <= 0x200B) || code == 0x202F ||
                    code == 0x3000 || code == 0xFEFF;
    return is_blank ? length : 0;
}

const char *describe_character(Arena *arena, const char *at) {
    size_t length = character_length(at);
    if (length > 1)
        return arena_printf(arena, "`%.*s` (U+%04" PRIX32 ")", (int)length, at, character_code(at));
    if (*at > ' ' && *at < 0x7F)
        return arena_printf(arena, "`%c`", *at);
    return arena_printf(arena, "byte 0x%02X", (unsigned char)*at);
}

static int read_escaped_code(const char **at, int base, int most_digits) {
    int code = 0, digits = 0;
    for (; digits < most_digits && digit_value(**at) < base; digits++)
        code = code * base + digit_value(*(*at)++);
    return digits && code < 256 ? code : -1;
}

int read_escape(const char **at) {
    static const char letters[] = "abefnrtv\\'\"", bytes[] = "\a\b\033\f\n\r\t\v\\'\"";
    char letter = *++*at;
    if (digit_value(letter) < 8)
        return read_escaped_code(at, 8, 3);
    if (!letter || letter == '\n')
        return -1;
    ++*at;
    if (letter == 'x')
        return read_escaped_code(at, 16, 2);
    const char *found = strchr(letters, letter);
    return found ? bytes[found - letters] : -1;
}

bool read_digits(Text digits, int base, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < digits.length; i++) {
        if (digits.start[i] == '_' && i > 0 && i + 1 < digits.length)
            continue;
        int digit = digit_value(digits.start[i]);
        if (digit >= base || __builtin_mul_overflow(sum, base, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *value = sum;
    return digits.length > 0;
}

bool read_number(Text text, Wide *value) {
    static const struct {
        const char *prefix;
        int base;
    } styles[] = {{"0x", 16}, {"$", 16}, {"0b", 2}, {"0o", 8}, {"", 10}};
    const char *at = text.start, *end = at + text.length;
    bool is_negative = at < end && *at == '-';
    at += is_negative || (at < end && *at == '+');
    for (size_t i = 0; i < COUNT(styles); i++) {
        size_t length = strlen(styles[i].prefix);
        uint64_t magnitude;
        if (length < (size_t)(end - at) && strncasecmp(at, styles[i].prefix, length) == 0 &&
            read_digits(text_between(at + length, end), styles[i].base, &magnitude)) {
            *value = is_negative ? -(Wide)magnitude : (Wide)magnitude;
            return true;
        }
    }
    return false;
}

const char *wide_decimal(Arena *arena, Wide value) {
    char digits[48], *at = digits + sizeof digits;
    UnsignedWide rest = value < 0 ? -(UnsignedWide)value : (UnsignedWide)value;
    do {
        *--at = (char)('0' + (int)(rest % 10));
        rest /= 10;
    } while (rest);
    if (value < 0)
        *--at = '-';
    return text_copy(arena, text_between(at, digits + sizeof digits));
}

enum { LONGEST_SUGGESTION = 48 };

// Counts insertions, deletions, replacements and swaps of neighbours, ignoring case.
static size_t edit_distance(Text a, Text b) {
    uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= a.length; i++)
        for (size_t j = 0; j <= b.length; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            char x = to_lower(a.start[i - 1]), y = to_lower(b.start[j - 1]);
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (x != y));
            if (i > 1 && j > 1 && x == to_lower(b.start[j - 2]) && y == to_lower(a.start[i - 2]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a.length][b.length];
}

void suggestion_offer(Suggestion *suggestion, Text candidate) {
    Text wrong = suggestion->wrong;
    size_t longer = MAX(wrong.length, candidate.length);
    size_t shorter = MIN(wrong.length, candidate.length);
    size_t allowed = longer < 2 ? 0 : longer < 6 ? 1 : 2;
    if (longer > LONGEST_SUGGESTION || longer - shorter > allowed || text_equal(wrong, candidate))
        return;
    size_t distance = edit_distance(wrong, candidate);
    if (distance <= allowed && (!suggestion->best.start || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_hint(Arena *arena, const Suggestion *suggestion) {
    if (!suggestion->best.start)
        return "";
    return arena_printf(arena, "; did you mean `%.*s`?", TEXT_ARGS(suggestion->best));
}
