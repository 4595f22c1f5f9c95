// Starting other programs for the library.
#pragma once

#include "cli/cli.h"
#include "driver/tools.h"

// Their messages go to the Cli's standard error.
const Tools *tools_new(Cli *cli);
