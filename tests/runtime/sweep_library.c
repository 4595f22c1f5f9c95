// Uses the parts of newlib where a 16-bit `int` could matter. The host prints the same.
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#if PART == 1
static int compare(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int main(void) {
    static const char *const numbers[] = {"-70000", " +0x7fffffff", "0777777", "-2147483648z", ""};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        char *end;
        long value = strtol(numbers[i], &end, 0);
        printf("%ld %s %lld %ld\n", value, end, strtoll(numbers[i], NULL, 36), labs(value / 3));
    }
    errno = 0;
    printf("%llx", strtoull("99999999999999999999", NULL, 10));
    printf(" %d\n", errno == ERANGE);
    char text[] = "the quick, brown fox jumps; over a very lazy dog's back", **words = NULL;
    size_t count = 0;
    for (char *word = strtok(text, " ,;"); word; word = strtok(NULL, " ,;")) {
        words = realloc(words, (count + 1) * sizeof *words);
        words[count++] = word;
    }
    qsort(words, count, sizeof *words, compare);
    for (size_t i = 0; i < count; i++)
        printf("%c%s %d %s\n", toupper(*words[i]), words[i] + 1, (int)strcspn(words[i], "aeiou"),
               strstr(words[i], "ck") ? "ck" : "");
    srand(7);
    int first = rand(), second = rand();
    srand(7);
    return first == second || rand() != first || first < 0;
}
#elif PART == 2
int main(void) {
    static const char *const numbers[] = {"0.1",
                                          "1e23",
                                          "-123456789.125e-3",
                                          "2.2250738585072011e-308",
                                          "4.9e-324",
                                          "0x1.8p70",
                                          "1.7976931348623157e308",
                                          "1e999",
                                          "9007199254740993",
                                          "3.14159265358979323846264338327"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        printf("%.17g %.9g\n", strtod(numbers[i], NULL), strtof(numbers[i], NULL));
}
#elif PART == 3
int main(void) {
    for (time_t time = -100000; time < 2000000000; time += 31556952 / 2) {
        char text[200];
        struct tm parts = *gmtime(&time);
        parts.tm_min += (int)(time % 9000) - 4500;
        long later = (long)mktime(&parts);
        size_t length =
            strftime(text, sizeof text,
                     "%c %A %B %C %D %F %g %G %V %j %r %R %u %U %w %W %z %Ey%t%%", &parts);
        printf("%ld %s %zu %zu\n", later, text, length, strftime(text + 190, 4, "%Y", &parts));
    }
}
#else
int main(void) {
    long big;
    short small;
    char word[8];
    int count = sscanf("-100000 7fff abc1", "%ld %hx %7[a-z]", &big, &small, word);
    printf("%d %ld %d %s\n", count, big, small, word);
}
#endif
