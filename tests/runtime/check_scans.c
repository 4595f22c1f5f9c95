// Random formats and inputs against the host's sscanf.
#include "check.h"

#define WITH_LONG_LONG 1
#define WITH_FLOATS 1

#include "stdio/scan.c"

#define ONE_OF(list) (list)[random_below(sizeof(list) / sizeof *(list))]

// Hosts differ on what starts like a number but is none, such as "0x" or "1e+".
static const char *const words[] = {"0",   "-12",    "+077",       "0x1F",    "300",
                                    "-.5", "2.5e-3", "-inf",       "1e40",    "word",
                                    "]%-", "",       "4000000000", "0x1.8p3", "NaN"};
static const char *const conversions[] = {
    "%d",  "%i", "%hhu", "%hd", "%lli", "%o",      "%X",     "%1d",    "%f",   "%lg", "%s",
    "%2s", "%c", "%n",   "%%",  " ",    "%[0-9.]", "%[^ ,]", "%[]%-]", "%*1c", ",",   "%jx"};

static char input[64];

static int get(Source *source) {
    return input[source->count] ? input[source->count] : EOF;
}

static int scan(const char *format, ...) {
    va_list places;
    va_start(places, format);
    int count = __corewright_scan(&(Source){get, NOT_READ}, format, places);
    va_end(places);
    return count;
}

int main(void) {
    for (int i = 0; i < ROUNDS; i++) {
        char format[64];
        _Alignas(8) char ours[3][64] = {0}, theirs[3][64] = {0};
        sprintf(input, "%s%c%s %s", ONE_OF(words), ONE_OF(" ,\n"), ONE_OF(words), ONE_OF(words));
        sprintf(format, "%s%s%s", ONE_OF(conversions), ONE_OF(conversions), ONE_OF(conversions));
        int count = scan(format, ours[0], ours[1], ours[2]);
        REQUIRE(count == sscanf(input, format, theirs[0], theirs[1], theirs[2]) &&
                    memcmp(ours, theirs, sizeof ours) == 0,
                "`%s` on `%s` gave %d\n", format, input, count);
    }
}
