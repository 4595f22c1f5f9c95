// The way to an editor.
#pragma once

#include "cli/cli.h"
#include "editor/rpc.h"

// On standard input and output.
Rpc standard_rpc(Cli *cli);
