// Random formats against the host's printf.
#include "check.h"

#define WITH_WIDTHS 1
#define WITH_DETAILS 1
#define WITH_LONG 1
#define WITH_LONG_LONG 1
#define WITH_FLOATS 1

#include "stdio/format.c"
#include "stdio/format_float.c"

static char ours[2048], theirs[2048];

static void put(char byte, Sink *sink) {
    ours[sink->count] = byte;
}

static void check(const char *format, ...) {
    va_list values;
    va_start(values, format);
    ours[__corewright_format(&(Sink){put}, format, values)] = '\0';
    vsnprintf(theirs, sizeof theirs, format, values);
    va_end(values);
    REQUIRE(strcmp(ours, theirs) == 0, "%s gave %s, not %s\n", format, ours, theirs);
}

static const char *random_format(const char *flags, const char *size, const char *letters) {
    static char format[32];
    char *at = stpcpy(format, "<%");
    for (; *flags; flags++)
        if (!random_below(4))
            *at++ = *flags;
    if (random_below(2))
        at += sprintf(at, "%u", 1 + random_below(30));
    if (random_below(2))
        at += sprintf(at, ".%u", random_below(random_below(20) ? 20 : 1100));
    sprintf(at, "%s%c>", size, letters[random_below((unsigned)strlen(letters))]);
    return format;
}

int main(void) {
    static const char *const narrow[] = {"hh", "h", ""}, *const wide[] = {"l", "ll", "z", "j", "t"};
    check("%*d|%-*d|%.*d|%.*s|%c%3c%%%p", -4, 1, 3, 2, -1, 3, 2, "abc", 'x', 'y', (void *)0xbeef);
    check("%#.2g %#g", 9.99, 99999.95);
    for (int i = 0; i < ROUNDS; i++) {
        check(random_format("-+ 0#", narrow[random_below(3)], "diouxX"), (int)random_pattern());
        check(random_format("-+ 0#", wide[random_below(5)], "diouxX"), random_pattern());
        check(random_format("-", "", "s"), &"some text"[random_below(10)]);
        check(random_format("-+ 0#", "", "aAeEfF"), double_of(random_float(64, 52)));
        // With `#`, glibc drops zeros where rounding has moved the point.
        check(random_format("-+ 0", "", "gG"), double_of(random_float(64, 52)));
        check(random_format("", "l", "efg"), random_below(100000) / 1000.0);
    }
}
