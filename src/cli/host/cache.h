// The user's cache folder. An entry, a file or a folder, appears whole or not at all, and only one
// of several builds makes it.
#pragma once

#include "cli/cli.h"

// Fills `draft`, which a killed build may have started on. False if it reported an error.
typedef bool CacheFiller(void *context, const char *draft);

// The path of an entry, which is made if it is missing. NULL after an error.
const char *cache_entry(Cli *cli, Diags *diags, const char *name, CacheFiller *fill, void *context);

// Whether `cache_entry` would find it.
bool cache_has(Cli *cli, const char *name);

// For a filler, which holds the lock of its entry's folder: adds another file there.
bool cache_add(Cli *cli, Diags *diags, const char *name, Text contents);

// For a filler. Both make the folders that lead there. False if they reported an error.
bool cache_make_folder(Cli *cli, Diags *diags, const char *path);
bool cache_write(Cli *cli, Diags *diags, const char *path, Text contents);

// For a filler. Shows a line on a terminal, in place of the last one. NULL takes it away.
void cache_show_progress(Cli *cli, const char *step);

// An entry's name holds a key, made from 0 and all that the entry depends on.
uint64_t key_with_text(uint64_t key, const char *text);
uint64_t key_with_file(uint64_t key, const char *path); // by its size and time
uint64_t key_with_program(Arena *arena, uint64_t key, const char *name);
