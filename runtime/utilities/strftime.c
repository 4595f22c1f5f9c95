// C99's conversions, in the C locale. newlib's lose the year if `int` is narrower than `long`.
#define _DEFAULT_SOURCE
#include <stdlib.h>
#include <time.h>

typedef struct {
    char *buffer;
    size_t size, count;
} Output;

static const char days[][10] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                "Thursday", "Friday", "Saturday"};
static const char months[][10] = {"January",   "February", "March",    "April",
                                  "May",       "June",     "July",     "August",
                                  "September", "October",  "November", "December"};

static void put(Output *out, char byte) {
    if (out->count < out->size)
        out->buffer[out->count++] = byte;
}

static void put_text(Output *out, const char *text, size_t most) {
    while (*text && most--)
        put(out, *text++);
}

static void put_number(Output *out, int value, int digits) {
    if (value < 0)
        put(out, '-');
    value = abs(value);
    if (value > 9 || digits > 1)
        put_number(out, value / 10, digits - 1);
    put(out, (char)('0' + value % 10));
}

static int days_in(int year) {
    return 365 + (year % 4 == 0 && (year % 100 || year % 400 == 0));
}

// ISO 8601's weeks start on Monday, and belong to the year of their Thursday.
static void put_week_date(Output *out, char letter, const struct tm *time) {
    int year = time->tm_year + 1900, thursday = time->tm_yday - (time->tm_wday + 6) % 7 + 3;
    if (thursday < 0)
        thursday += days_in(--year);
    else if (thursday >= days_in(year))
        thursday -= days_in(year++);
    put_number(out, letter == 'V' ? thursday / 7 + 1 : letter == 'g' ? year % 100 : year, 2);
}

static void put_offset(Output *out, const struct tm *time) {
    int minutes = (time->tm_isdst > 0 ? 60 : 0) - (int)(_timezone / 60);
    put(out, minutes < 0 ? '-' : '+');
    put_number(out, abs(minutes) / 60 * 100 + abs(minutes) % 60, 4);
}

static void put_format(Output *out, const char *format, const struct tm *time);

static void convert(Output *out, char letter, const struct tm *time) {
    int year = time->tm_year + 1900, since_monday = (time->tm_wday + 6) % 7;
    switch (letter) {
    case 'a':
    case 'A': put_text(out, days[time->tm_wday % 7U], letter == 'A' ? sizeof *days : 3); break;
    case 'b':
    case 'h':
    case 'B': put_text(out, months[time->tm_mon % 12U], letter == 'B' ? sizeof *months : 3); break;
    case 'c': put_format(out, "%a %b %e %T %Y", time); break;
    case 'C': put_number(out, year / 100, 2); break;
    case 'd': put_number(out, time->tm_mday, 2); break;
    case 'x':
    case 'D': put_format(out, "%m/%d/%y", time); break;
    case 'e':
        put_text(out, " ", time->tm_mday < 10);
        put_number(out, time->tm_mday, 1);
        break;
    case 'F': put_format(out, "%Y-%m-%d", time); break;
    case 'g':
    case 'G':
    case 'V': put_week_date(out, letter, time); break;
    case 'H': put_number(out, time->tm_hour, 2); break;
    case 'I': put_number(out, (time->tm_hour + 11) % 12 + 1, 2); break;
    case 'j': put_number(out, time->tm_yday + 1, 3); break;
    case 'm': put_number(out, time->tm_mon + 1, 2); break;
    case 'M': put_number(out, time->tm_min, 2); break;
    case 'n': put(out, '\n'); break;
    case 'p': put_text(out, time->tm_hour < 12 ? "AM" : "PM", 2); break;
    case 'r': put_format(out, "%I:%M:%S %p", time); break;
    case 'R': put_format(out, "%H:%M", time); break;
    case 'S': put_number(out, time->tm_sec, 2); break;
    case 't': put(out, '\t'); break;
    case 'X':
    case 'T': put_format(out, "%H:%M:%S", time); break;
    case 'u': put_number(out, since_monday + 1, 1); break;
    case 'U': put_number(out, (time->tm_yday + 7 - time->tm_wday) / 7, 2); break;
    case 'w': put_number(out, time->tm_wday, 1); break;
    case 'W': put_number(out, (time->tm_yday + 7 - since_monday) / 7, 2); break;
    case 'y': put_number(out, year % 100, 2); break;
    case 'Y': put_number(out, year, 1); break;
    case 'z': put_offset(out, time); break;
    case 'Z': put_text(out, _tzname[time->tm_isdst > 0], out->size); break;
    default: put(out, letter);
    }
}

static void put_format(Output *out, const char *format, const struct tm *time) {
    for (const char *at = format; *at; at++) {
        if (*at != '%' || !at[1]) {
            put(out, *at);
            continue;
        }
        at += (at[1] == 'E' || at[1] == 'O') && at[2] ? 2 : 1;
        convert(out, *at, time);
    }
}

size_t strftime(char *buffer, size_t size, const char *format, const struct tm *time) {
    Output out = {buffer, size};
    put_format(&out, format, time);
    if (out.count == size)
        return 0;
    buffer[out.count] = '\0';
    return out.count;
}
