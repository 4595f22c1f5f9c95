// Writing files. A file appears whole when it is committed, or not at all, and
// never in the place of an input. Pipes, devices and `-` are written straight through.
#pragma once

#include "cli/cli.h"

Writer stream_writer(Arena *arena, int descriptor);

// Why a writer from this module failed.
const char *stream_problem(const Writer *out);

// Returns NULL if it reported an error.
Writer *output_open(Cli *cli, const char *path);

// Whether `path` is one that is written straight through.
bool is_stream(const char *path);

// Lets those who may read the file also execute it, as emulators require.
void output_make_executable(Cli *cli, Writer *out);

// A path by which a child process can write this output in our place.
const char *output_path_for_child(Cli *cli, const Writer *out);

// Marks an output as complete.
void output_close(Cli *cli, Writer *out);

// Opens, writes and closes one. False if it reported an error.
bool output_save(Cli *cli, const char *path, Text contents);

// The same for a file whose name we chose. If its first line says "Corewright wrote this", it
// replaces no file that does not. Every source that we write must say so.
bool output_save_in(Cli *cli, const char *folder, const char *name, const char *text);

// Makes a folder for outputs, and any that lead to it. Those that stay empty are removed again.
bool output_folder(Cli *cli, const char *path);

// Puts the complete outputs in their places; none of them, if one could not be written.
bool outputs_commit(Cli *cli);

// Saves and commits all of them, or none. The folder may be "".
bool outputs_save_all(Cli *cli, const char *folder, const GeneratedFiles *files);

// Drops all that is not committed.
void outputs_discard(Cli *cli);

// Makes a folder and any that lead to it, and adds the new ones to `made`. False sets errno.
bool make_folders(Arena *arena, const char *path, Strings *made);

// A spool keeps text on disk until its place in an output is known. NULL after an error.
Writer *spool_open(Cli *cli);
bool spool_copy(Cli *cli, Writer *spool, Writer *out);
