// `corewright check`
#include "driver/check.h"
#include "cli/commands/commands.h"
#include "cli/machine.h"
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

bool command_check(Cli *cli, const Options *options) {
    const Machine *machine = choose_described_machine(cli, options);
    CodegenOptions compiling;
    if (!machine || !check_machine(cli->arena, &cli->diags, machine, &compiling))
        return false;
    show_diagnostics(cli);
    write_summary(cli->arena, machine, &cli->out);
    write_verdict(&cli->out, codegen_verdict_on_c(cli->arena, machine, &compiling));
    return true;
}
