#include "cli/host/prompt.h"

#include <errno.h>
#include <histedit.h>
#include <locale.h>

#include "cli/host/console.h"

enum { RECALLED_LINES = 1000, MOST_LISTED = 100 };

struct Prompt {
    Cli *cli;
    Shell *shell;
    EditLine *editor;
    History *history;
};

static Prompt *prompt_of(EditLine *editor) {
    void *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return prompt;
}

static const char *prompt_text(EditLine *editor) {
    return shell_is_collecting(prompt_of(editor)->shell) ? "> " : "(cw) ";
}

static size_t common_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static void list_words(Writer *out, const Strings *words) {
    write_char(out, '\n');
    for (size_t i = 0; i < MIN(words->count, MOST_LISTED); i++)
        write_format(out, "%s  ", words->items[i]);
    write_string(out, words->count > MOST_LISTED ? "...\n" : "\n");
    writer_flush(out);
}

static unsigned char complete(EditLine *editor, int key) {
    (void)key;
    Prompt *prompt = prompt_of(editor);
    Arena *scratch = arena_child(prompt->cli->arena);
    const LineInfo *info = el_line(editor);
    const char *line = text_copy(scratch, text_between(info->buffer, info->cursor));
    size_t start;
    Strings words = shell_complete(prompt->shell, scratch, line, &start);
    size_t typed = strlen(line) - start,
           shared = words.count ? common_length(words.items[0], LAST(words)) : 0;
    if (shared > typed)
        el_insertstr(editor, text_copy(scratch, (Text){words.items[0] + typed, shared - typed}));
    else if (words.count > 1)
        list_words(&prompt->cli->out, &words);
    if (words.count == 1 && !start)
        el_insertstr(editor, " ");
    arena_free(scratch);
    return words.count ? CC_REDISPLAY : CC_ERROR;
}

Prompt *prompt_new(Cli *cli, Shell *shell) {
    setlocale(LC_CTYPE, "C.UTF-8");
    Prompt *prompt = CLONE(cli->arena, Prompt, cli, shell,
                           el_init("corewright", stdin, stdout, stderr), history_init());
    if (!prompt->editor || !prompt->history) {
        fail(cli, "cannot set up the terminal");
        return NULL;
    }
    HistEvent event;
    history(prompt->history, &event, H_SETSIZE, RECALLED_LINES);
    history(prompt->history, &event, H_SETUNIQUE, 1);
    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    el_set(prompt->editor, EL_SIGNAL, 1);
    el_set(prompt->editor, EL_PROMPT, prompt_text);
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    el_wset(prompt->editor, EL_ADDFN, L"complete", L"complete a word", complete); // el_set leaks
    el_set(prompt->editor, EL_BIND, "^I", "complete", NULL);
    el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(prompt->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    return prompt;
}

void prompt_free(Prompt *prompt) {
    el_end(prompt->editor);
    history_end(prompt->history);
}

const char *prompt_read(Prompt *prompt) {
    const char *line = NULL;
    for (int count = -1; !line && count < 0;) {
        catch_interrupts();
        // Else the prompt shows first, and a key that follows at once is echoed twice or lost.
        el_set(prompt->editor, EL_PREP_TERM, 1);
        errno = 0;
        line = el_gets(prompt->editor, &count);
        count = errno == EINTR ? count : 0;
        write_string(&prompt->cli->out, line ? "" : "\n");
        writer_flush(&prompt->cli->out);
    }
    if (line && text_trim(text_of(line)).length)
        history(prompt->history, &(HistEvent){0}, H_ENTER, line);
    return line;
}
