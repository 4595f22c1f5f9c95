// `corewright manual`
#include "manual/manual.h"

#include "cli/commands/commands.h"
#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/machine.h"

bool command_manual(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    if (!machine)
        return false;
    const char *path =
        output_or(options, text_join(cli->arena, path_file_name(machine->name), ".html"));
    if (path[path_without_ending(path).length] && !ends_with_any_case(path, ".html") &&
        !ends_with_any_case(path, ".htm"))
        return usage_error(cli, "the manual is an HTML page, so `%s` would be misnamed", path);
    Writer *out = output_open(cli, path);
    if (!out)
        return false;
    write_manual(cli->arena, &cli->sources, machine, out);
    output_close(cli, out);
    if (outputs_commit(cli) && !options->outputs.count)
        tell(cli, "the manual is in `%s`", path);
    return true;
}
