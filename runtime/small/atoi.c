// Without `strtol`, which divides to find what would overflow.
#include <stdbool.h>
#include <stdlib.h>

#define READER(Type, name)                                                                         \
    Type name(const char *text) {                                                                  \
        while (*text == ' ' || (*text >= '\t' && *text <= '\r'))                                   \
            text++;                                                                                \
        bool is_negative = *text == '-';                                                           \
        unsigned Type value = 0;                                                                   \
        for (text += is_negative || *text == '+'; *text >= '0' && *text <= '9'; text++)            \
            value = value * 10 + (unsigned)(*text - '0');                                          \
        return (Type)(is_negative ? -value : value);                                               \
    }

READER(int, atoi)
READER(long, atol)
