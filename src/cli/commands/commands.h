// The commands.
#pragma once

#include "cli/options.h"

// Gives whether it succeeded. Any error that it has reported counts as a failure too.
typedef bool Perform(Cli *cli, const Options *options);

Perform command_run, command_build, command_disasm, command_debug, command_test;
Perform command_new, command_check, command_manual, command_targets;
Perform command_rtl, command_microcode, command_vm_build, command_vm_check;
Perform command_jv, command_jv_run;
Perform command_lsp, command_dap, command_highlight;
