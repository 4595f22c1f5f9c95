// What every command works with: memory, diagnostics, and the standard streams.
#pragma once

#include "base/diag.h"

enum { STATUS_OK, STATUS_BAD_INPUT, STATUS_BAD_USAGE, STATUS_INTERRUPTED = 130 };

typedef struct Output Output;

typedef struct {
    Arena *arena;
    Sources sources; // reads through read_file
    Diags diags;
    bool is_misused;
    int status; // for a run: the program's own, or why it stopped
    Map inputs; // the path of each file that was read, by its identity
    VEC(Output *) outputs;
    Map destinations;    // of those
    Strings new_folders; // that were made for them
    Writer out, err;
} Cli;

// One thread may use each.
Cli *cli_new(void);
void cli_free(Cli *cli);

// Reports an error in the command line, and returns false.
bool usage_error(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

// Reports that `wrong` is no `what`, with the nearest of `names` or else all of them.
bool unknown_name(Cli *cli, const char *what, const char *wrong, const Strings *names);

// Reports an error that has no place in a source, and returns false.
bool fail(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

// Tells of something that is no mistake.
void tell(Cli *cli, const char *format, ...) PRINTF_LIKE(2, 3);

void show_diagnostics(Cli *cli);

// Shows what is pending, and gives the exit status.
int cli_finish(Cli *cli, bool has_succeeded);

// "a, b, c"
const char *join_names(Arena *arena, const Strings *names);
