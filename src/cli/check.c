// `corewright check`
#include "cli/commands.h"
#include "cli/job.h"
#include "codegen/codegen.h"
#include "driver/snippets.h"
#include "manual/review.h"

static void write_verdict(Writer *out, CVerdict verdict) {
    if (verdict.lacks.count) {
        write_string(out, "C: no; it needs\n");
        EACH (lack, verdict.lacks)
            write_format(out, "  - %s\n", *lack);
        return;
    }
    write_format(out, "C: yes%s\n",
                 verdict.writes && verdict.reads ? ""
                 : verdict.writes ? ", but without standard input, for nothing does `get`"
                 : verdict.reads
                     ? ", but without standard output, for nothing does `put`"
                     : ", but without standard streams, for nothing does `put` or `get`");
}

int command_check(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    // Only the assembler can read the assembly that a description holds.
    if (!machine ||
        !assemble(cli->arena, &cli->diags, machine, NULL, 0, &(AsmOptions){.checks_pseudos = true}))
        return STATUS_BAD_INPUT;
    CodegenOptions compiling = {.origin = machine->sections.items->address};
    if (machine->convention && !(assemble_snippets(cli->arena, &cli->diags, machine, &compiling) &&
                                 try_snippets(cli->arena, &cli->diags, machine, &compiling)))
        return STATUS_BAD_INPUT;
    review_machine(cli->arena, &cli->diags, machine);
    show_diagnostics(cli);
    write_summary(cli->arena, machine, &cli->out);
    write_verdict(&cli->out, codegen_verdict_on_c(cli->arena, machine, &compiling));
    return STATUS_OK;
}
