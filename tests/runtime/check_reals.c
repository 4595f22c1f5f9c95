// The small strtod and strtof against the host's, mostly on and around the ties of rounding.
#include <math.h>

#include "check.h"

#define strtod our_strtod
#define strtof our_strtof
#include "small/strtod.c"
#undef strtod
#undef strtof

static void check(const char *text) {
    char *our_end, *their_end;
    double ours[] = {our_strtod(text, &our_end), our_strtof(text, NULL)};
    double theirs[] = {strtod(text, &their_end), strtof(text, NULL)};
    for (int i = 0; i < 2; i++)
        REQUIRE(our_end == their_end && signbit(ours[i]) == signbit(theirs[i]) &&
                    (ours[i] == theirs[i] || (isnan(ours[i]) && isnan(theirs[i]))),
                "`%s` gave %a\n", text, ours[i]);
}

int main(void) {
    static const char *const pieces[] = {"",  " ", "-", "+",   "0",   "0x",    "1",      "25", ".",
                                         "e", "P", "f", "INF", "nan", "inity", "999999", "(",  ")"};
    char text[1200];
    for (int i = 0; i < ROUNDS; i++) {
        char *end = text;
        for (int count = 0; count < 5; count++)
            end = stpcpy(end, pieces[random_below(sizeof pieces / sizeof *pieces)]);
        check(text);
        double value = double_of(random_float(64, 52));
        long double tie = random_below(2)
                              ? ((long double)value + nextafter(value, 0)) / 2
                              : ((long double)(float)value + nextafterf((float)value, 0)) / 2;
        int digits = (int)random_below(random_below(4) ? 25 : 1000);
        sprintf(text, random_below(4) ? "%.*Le" : "%.*La", digits, tie);
        if (digits > 25 && isfinite(tie) && random_below(2))
            strpbrk(text, "ep")[-1] = '1';
        check(text);
    }
}
