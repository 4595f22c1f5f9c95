// gdb's commands, a line at a time.
#pragma once

#include "debug/debugger.h"

typedef struct Shell Shell;

// Its answers go to `out`.
Shell *shell_new(Arena *arena, Debugger *d, Writer *out);

// Gives what was wrong with the line, or NULL. That lasts until the next line.
const char *shell_execute(Shell *shell, const char *line);

// What an empty line means when a person types it: a step again, or the next part of a listing.
const char *shell_repeat(Shell *shell);

// Whether a line starts with the name of a command.
bool shell_knows_command(Shell *shell, const char *line);

// Says where the program stands.
void shell_show_place(Shell *shell);
void shell_select_frame(Shell *shell, size_t number);

// Whether it waits for the `end` of a list of commands; whether it was told to quit.
bool shell_is_collecting(const Shell *shell);
bool shell_has_quit(const Shell *shell);

// The words that the last one of a line may become, in order. That starts at `*start`.
Strings shell_complete(Shell *shell, Arena *arena, const char *line, size_t *start);
