#include <stdlib.h>

#include "debug/shell/commands.h"

typedef struct {
    Arena *arena;
    Text start;
    Strings words;
} Completion;

static void consider(void *context, const char *word) {
    Completion *c = context;
    if (*word && strncmp(word, c->start.start, c->start.length) == 0)
        PUSH(c->arena, c->words, word);
}

static void consider_commands(Completion *c, const Command *table) {
    for (; table->name; table++)
        consider(c, table->name);
}

// `end` is where the `.` or `->` stands.
static void consider_members(Completion *c, Evaluation *e, const char *line, const char *end) {
    const char *start = end;
    while (start > line && (is_name_char(start[-1]) || strchr(".->[]$", start[-1])))
        start--;
    Value whole = value_of_type_or_text(e, text_copy(c->arena, text_between(start, end)));
    if (value_kind(whole) == DEBUG_POINTER)
        whole = value_target(e, whole);
    if (value_kind(whole) == DEBUG_STRUCT || value_kind(whole) == DEBUG_UNION)
        EACH (member, type_bare(whole.type)->members)
            consider(c, member->name);
}

static void consider_arguments(Shell *s, Completion *c, const char *line) {
    const char *word = c->start.start, *rest = line;
    const Command *command = find_command(s, shell_commands, take_argument(&rest));
    Evaluation e = {s->d, c->arena, selected_frame(s)};
    bool is_info = command && strcmp(command->name, "info") == 0;
    if (command && rest == word && (is_info || strcmp(command->name, "help") == 0)) {
        consider_commands(c, is_info ? shell_topics : shell_commands);
    } else if (word[-1] == '$') {
        offer_registers(debugger_machine(s->d), consider, c);
    } else if (word[-1] == '.' || (word[-1] == '>' && word[-2] == '-')) {
        consider_members(c, &e, line, word - 1 - (word[-1] == '>'));
    } else {
        offer_names(&e, consider, c);
    }
}

static int alphabetically(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings shell_complete(Shell *s, Arena *arena, const char *line, size_t *start) {
    const char *first = line + strspn(line, " \t"), *end = first + strlen(first), *word = end;
    bool is_command = !first[strspn(first, "abcdefghijklmnopqrstuvwxyz-")];
    while (word > first && (is_command || is_name_char(word[-1])))
        word--;
    *start = (size_t)(word - line);
    Completion c = {arena, text_between(word, end)};
    if (word == first)
        consider_commands(&c, shell_commands);
    else if (word > first + 1)
        consider_arguments(s, &c, first);
    if (!c.words.count)
        return c.words;
    qsort(c.words.items, c.words.count, sizeof *c.words.items, alphabetically);
    const char **kept = c.words.items;
    EACH (next, c.words)
        if (strcmp(*next, *kept) != 0)
            *++kept = *next;
    c.words.count = (size_t)(kept + 1 - c.words.items);
    return c.words;
}
