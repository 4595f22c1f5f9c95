// Starting other programs for the library.
#pragma once

#include "cli/cli.h"
#include "driver/tools.h"

// Their messages go to the Cli's standard error.
const Tools *tools_new(Cli *cli);

size_t count_cores(void);

// NULL if none could be made; `errno` tells why.
char *new_temporary_folder(Arena *arena);

// With all that is in it.
void remove_folder(const char *path);
