// Lines from a person at a terminal, with editing, recall and completion.
#pragma once

#include "cli/cli.h"
#include "debug/shell/shell.h"

typedef struct Prompt Prompt;

// NULL if it reported an error.
Prompt *prompt_new(Cli *cli, Shell *shell);
void prompt_free(Prompt *prompt);

// NULL at the end of the input. A line that Ctrl-C breaks off is asked for again.
const char *prompt_read(Prompt *prompt);
