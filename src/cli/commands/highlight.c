// `corewright highlight`
#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/machine.h"
#include "driver/target.h"
#include "editor/grammar.h"

bool command_highlight(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    if (!machine)
        return false;
    const char *path = output_or(
        options, text_join(cli->arena, path_file_name(machine->name), ".tmLanguage.json"));
    if (ends_as_source(path))
        return usage_error(
            cli, "the grammar is JSON or a Vim script, but `%s` is named as a source", path);
    Writer *out = output_open(cli, path);
    if (!out)
        return false;
    (ends_with_any_case(path, ".vim") ? write_vim_syntax : write_textmate_grammar)(
        cli->arena, machine, machine->dialects.items[0], out);
    output_close(cli, out);
    if (outputs_commit(cli) && !options->outputs.count)
        tell(cli, "the grammar is in `%s`", path);
    return true;
}
