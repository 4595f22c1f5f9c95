// `corewright highlight`
#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/job.h"
#include "editor/grammar.h"

int command_highlight(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    if (!machine)
        return STATUS_BAD_INPUT;
    const char *path = options->outputs.count ? options->outputs.items[0].path
                                              : arena_printf(cli->arena, "%s.tmLanguage.json",
                                                             path_file_name(machine->name));
    Writer *out = output_open(cli, path);
    if (!out)
        return STATUS_BAD_INPUT;
    (ends_with_any_case(path, ".vim") ? write_vim_syntax : write_textmate_grammar)(
        cli->arena, machine, machine->dialects.items[0], out);
    output_close(cli, out);
    if (outputs_commit(cli) && !options->outputs.count)
        tell(cli, "the grammar is in `%s`", path);
    return STATUS_OK;
}
