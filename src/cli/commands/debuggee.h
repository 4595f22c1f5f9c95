// What `debug` and `dap` share: a program that is built to be debugged.
#pragma once

#include "cli/options.h"
#include "debug/debugger.h"

// The caller gives the console, whose input the options may replace, and who is asked for pauses.
// NULL if it reported an error.
Debugger *load_debuggee(Cli *cli, const Options *options, DebuggerOptions wanted);
