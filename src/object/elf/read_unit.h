// Reads one relocatable object.
#pragma once

#include "object/elf.h"

// NULL if it reported an error.
Unit *elf_read_unit(Arena *arena, Diags *diags, const ElfMachine *machine, const char *path,
                    FileContents file);
