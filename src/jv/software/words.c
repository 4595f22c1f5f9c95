// Printed text: which names it uses, so that only what is needed gets defined; and its strings.
#include "jv/software/printer.h"

// Members are not counted.
void jv_count_words(Arena *arena, Map *counts, const char *text) {
    for (const char *at = text; *at;) {
        const char *start = at;
        while (is_name_char(*at))
            at++;
        if (at == start) {
            at++;
            continue;
        }
        if (is_digit(*start) || (start > text && (start[-1] == '.' || start[-1] == '>')))
            continue;
        int *count = map_get(counts, text_between(start, at));
        if (!count)
            map_put(arena, counts, text_between(start, at), count = NEW(arena, int));
        ++*count;
    }
}

int jv_word_count(const Map *counts, const char *word) {
    const int *count = map_get(counts, text_of(word));
    return count ? *count : 0;
}

// The name before the first parenthesis; comments have none.
static const char *defined_name(Arena *arena, const char *paragraph) {
    const char *end = strchr(paragraph, '('), *start = end;
    while (is_name_char(start[-1]))
        start--;
    return text_copy(arena, text_between(start, end));
}

const char *jv_needed(Printer *p, const char *library) {
    const char *end = strstr(library, "\n\n");
    const char *later = end ? jv_needed(p, end + 2) : "";
    const char *first = end ? text_copy(p->arena, text_between(library, end + 1)) : library;
    if (!jv_word_count(&p->words, defined_name(p->arena, first)))
        return later;
    jv_count_words(p->arena, &p->words, first);
    return arena_printf(p->arena, "%s\n%s", first, later);
}

const char *jv_quoted(const Printer *p, Text text) {
    Writer out = writer_in_memory(p->arena);
    write_char(&out, '"');
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.start[i];
        bool starts_trigraph = c == '?' && i && text.start[i - 1] == '?';
        if (c == '\n' || c == '"' || c == '\\')
            write_format(&out, "\\%c", c == '\n' ? 'n' : c);
        else
            write_format(&out, c < ' ' || c > '~' || starts_trigraph ? "\\%03o" : "%c", c);
    }
    write_char(&out, '"');
    return writer_string(&out);
}
