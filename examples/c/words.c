// Counts the words of its input, and lists the most frequent:
//     corewright run -t ember examples/c/words.c < README.md
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_WORD = 31, SHOWN = 5 };

typedef struct {
    char text[LONGEST_WORD + 1];
    long count;
} Word;

static Word *words;
static size_t word_count;

static void count_word(const Word *word) {
    for (size_t i = 0; i < word_count; i++)
        if (strcmp(words[i].text, word->text) == 0) {
            words[i].count++;
            return;
        }
    words = realloc(words, (word_count + 1) * sizeof *words);
    if (!words) {
        puts("out of memory");
        exit(EXIT_FAILURE);
    }
    words[word_count++] = *word;
}

static int by_frequency(const void *a, const void *b) {
    const Word *first = a, *second = b;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return strcmp(first->text, second->text);
}

int main(void) {
    long total = 0;
    for (int c = 0; c != EOF;) {
        Word word = {.count = 1};
        for (int length = 0; isalpha(c = getchar());)
            if (length < LONGEST_WORD)
                word.text[length++] = (char)tolower(c);
        if (*word.text) {
            count_word(&word);
            total++;
        }
    }
    qsort(words, word_count, sizeof *words, by_frequency);
    for (size_t i = 0; i < word_count && i < SHOWN; i++)
        printf("%-10s %4ld %5.1f%%\n", words[i].text, words[i].count,
               100.0 * words[i].count / total);
}
