// The commands. Each gives an exit status, which cli_finish corrects if errors were reported.
#pragma once

#include "cli/options.h"

int command_run(Cli *cli, const Options *options);
int command_build(Cli *cli, const Options *options);
int command_disasm(Cli *cli, const Options *options);
int command_debug(Cli *cli, const Options *options);
int command_dap(Cli *cli, const Options *options);
int command_test(Cli *cli, const Options *options);
int command_new(Cli *cli, const Options *options);
int command_check(Cli *cli, const Options *options);
int command_manual(Cli *cli, const Options *options);
int command_rtl(Cli *cli, const Options *options);
int command_microcode(Cli *cli, const Options *options);
int command_vm_build(Cli *cli, const Options *options);
int command_vm_check(Cli *cli, const Options *options);
int command_lsp(Cli *cli, const Options *options);
int command_highlight(Cli *cli, const Options *options);
int command_jv(Cli *cli, const Options *options);
int command_jv_run(Cli *cli, const Options *options);
int command_targets(Cli *cli, const Options *options);
