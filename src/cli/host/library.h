// The C library on disk: its sources, and its members as they are compiled, all in the cache.
#pragma once

#include "cli/cli.h"
#include "driver/runtime.h"
#include "driver/tools.h"

// It touches no file until it is used.
const Library *library_new(Cli *cli, const Tools *tools);
