// `corewright targets`
#include "cli/commands/commands.h"
#include "driver/bundled.h"
#include "driver/target.h"

static void write_first_sentence(Writer *out, const char *doc) {
    for (const char *at = doc; *at; at++) {
        write_char(out, *at == '\n' ? ' ' : *at);
        if (*at == '.' && (at[1] == ' ' || at[1] == '\n'))
            break;
    }
}

bool command_targets(Cli *cli, const Options *options) {
    (void)options;
    for (const BundledFile *file = bundled_targets; file->name; file++) {
        const Machine *machine = target_load(cli->arena, &cli->diags, file->name);
        write_format(&cli->out, "%-14s ", file->name);
        write_first_sentence(&cli->out, machine && machine->doc ? machine->doc : "");
        write_char(&cli->out, '\n');
    }
    return true;
}
