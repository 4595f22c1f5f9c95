#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/host/input.h"
#include "cli/host/output.h"

static void out_of_memory(void) {
    fputs("error: out of memory\n", stderr);
    _exit(STATUS_BAD_INPUT);
}

Cli *cli_new(void) {
    Arena *arena = arena_new(out_of_memory);
    Cli *cli = CLONE(arena, Cli, .arena = arena);
    cli->sources = (Sources){arena, read_file, cli};
    cli->diags.sources = &cli->sources;
    cli->out = stream_writer(arena, STDOUT_FILENO);
    cli->err = stream_writer(arena, STDERR_FILENO);
    return cli;
}

void cli_free(Cli *cli) {
    arena_free(cli->arena);
}

bool usage_error(Cli *cli, const char *format, ...) {
    va_list values;
    va_start(values, format);
    diag_report(&cli->diags, SEVERITY_ERROR, (Span){0}, format, values);
    va_end(values);
    cli->is_misused = true;
    return false;
}

const char *join_names(Arena *arena, const Strings *names) {
    Writer out = writer_in_memory(arena);
    EACH (name, *names)
        write_format(&out, "%s%s", name == names->items ? "" : ", ", *name);
    return writer_string(&out);
}

bool unknown_name(Cli *cli, const char *what, const char *wrong, const Strings *names) {
    Suggestion suggestion = {.wrong = text_of(wrong)};
    EACH (name, *names)
        suggestion_offer(&suggestion, text_of(*name));
    if (suggestion.best.start)
        return usage_error(cli, "unknown %s `%s`%s", what, wrong,
                           suggestion_hint(cli->arena, &suggestion));
    return usage_error(cli, "unknown %s `%s`; expected one of %s", what, wrong,
                       join_names(cli->arena, names));
}

bool fail(Cli *cli, const char *format, ...) {
    va_list values;
    va_start(values, format);
    diag_report(&cli->diags, SEVERITY_ERROR, (Span){0}, format, values);
    va_end(values);
    return false;
}

void tell(Cli *cli, const char *format, ...) {
    va_list values;
    va_start(values, format);
    write_format(&cli->err, "note: %s\n", arena_vprintf(cli->arena, format, values));
    va_end(values);
    writer_flush(&cli->err);
}

void show_diagnostics(Cli *cli) {
    if (cli->diags.kept.count)
        diags_write(&cli->diags, &cli->err, isatty(STDERR_FILENO) && !getenv("NO_COLOR"));
    writer_flush(&cli->err);
}

int cli_finish(Cli *cli, bool has_succeeded) {
    outputs_discard(cli);
    if (!writer_flush(&cli->out))
        fail(cli, "cannot write to standard output: %s", stream_problem(&cli->out));
    show_diagnostics(cli);
    if (cli->is_misused)
        return STATUS_BAD_USAGE;
    if (!has_succeeded)
        return STATUS_BAD_INPUT;
    return cli->status == STATUS_OK && cli->diags.errors ? STATUS_BAD_INPUT : cli->status;
}
