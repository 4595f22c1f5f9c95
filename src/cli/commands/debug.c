// `corewright debug`
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/debuggee.h"
#include "cli/host/console.h"
#include "cli/host/input.h"
#include "cli/host/prompt.h"

static bool wants_pause(void *context) {
    (void)context;
    return was_interrupted();
}

static void converse(Cli *cli, Shell *shell) {
    Prompt *prompt = prompt_new(cli, shell);
    if (!prompt)
        return;
    write_string(&cli->out, "The program stands at its start. `help` lists the commands.\n");
    shell_show_place(shell);
    for (const char *line;
         !shell_has_quit(shell) && writer_flush(&cli->out) && (line = prompt_read(prompt));) {
        catch_interrupts();
        const char *problem =
            text_trim(text_of(line)).length ? shell_execute(shell, line) : shell_repeat(shell);
        if (problem)
            write_format(&cli->out, "error: %s\n", problem);
    }
    prompt_free(prompt);
}

// It goes on after an error. Gives whether there was none.
static bool follow_script(Cli *cli, Shell *shell) {
    bool is_sound = true;
    Lines lines = {stdin};
    Text line;
    for (int number = 1; !shell_has_quit(shell) && next_line(&lines, &line); number++) {
        const char *problem = shell_execute(shell, line.start);
        if (!writer_flush(&cli->out))
            break;
        if (problem)
            write_format(&cli->err, "<stdin>:%d: error: %s\n", number, problem);
        writer_flush(&cli->err);
        is_sound &= !problem;
    }
    free(lines.buffer);
    return shell_is_collecting(shell) ? fail(cli, "the script ends before the `end` of `commands`")
                                      : is_sound;
}

bool command_debug(Cli *cli, const Options *options) {
    bool is_typed = isatty(STDIN_FILENO);
    Console console = is_typed ? standard_console(cli, NULL) : (Console){&cli->out};
    Debugger *d = load_debuggee(cli, options,
                                (DebuggerOptions){.console = console, .wants_pause = wants_pause});
    if (!d)
        return false;
    show_diagnostics(cli);
    Shell *shell = shell_new(cli->arena, d, &cli->out);
    bool is_sound = true;
    if (is_typed)
        converse(cli, shell);
    else
        is_sound = follow_script(cli, shell);
    debugger_free(d);
    return is_sound;
}
