// What `corewright rtl` and `run --engine rtl` share.
#pragma once

#include "cli/options.h"
#include "hdl/cpu/system.h"

// With the core's file and the test bench. NULL after an error.
System *system_for(Cli *cli, const Machine *machine, const Options *options);
