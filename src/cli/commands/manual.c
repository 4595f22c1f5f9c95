// `corewright manual`
#include "manual/manual.h"

#include "cli/commands/commands.h"
#include "cli/host/output.h"
#include "cli/job.h"

int command_manual(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    if (!machine)
        return STATUS_BAD_INPUT;
    const char *path = options->outputs.count
                           ? options->outputs.items[0].path
                           : arena_printf(cli->arena, "%s.html", path_file_name(machine->name));
    Writer *out = output_open(cli, path);
    if (!out)
        return STATUS_BAD_INPUT;
    write_manual(cli->arena, &cli->sources, machine, out);
    output_close(cli, out);
    if (outputs_commit(cli) && !options->outputs.count)
        tell(cli, "the manual is in `%s`", path);
    return STATUS_OK;
}
