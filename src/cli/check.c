// `corewright check`
#include "cli/commands.h"
#include "cli/job.h"
#include "manual/review.h"

int command_check(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    // Only the assembler can read the assembly that a description holds.
    if (!machine ||
        !assemble(cli->arena, &cli->diags, machine, NULL, 0, &(AsmOptions){.checks_pseudos = true}))
        return STATUS_BAD_INPUT;
    review_machine(cli->arena, &cli->diags, machine);
    show_diagnostics(cli);
    write_summary(cli->arena, machine, &cli->out);
    return STATUS_OK;
}
