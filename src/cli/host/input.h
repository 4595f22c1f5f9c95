// Reading files and folders. Every file that is read is remembered, so that no output replaces it.
#pragma once

#include <stdio.h>
#include <sys/stat.h>

#include "cli/cli.h"

// A FileReader whose context is a Cli. `-` is standard input.
FileContents read_file(void *context, Arena *arena, const char *path);

// The text of a regular file, without making it an input; "" if there is none to read.
const char *peek_at_file(Arena *arena, const char *path);

// The same for a file that need not be text; without bytes if there are none to read.
FileContents peek_at_bytes(Arena *arena, const char *path);

// The lines of a stream, as they come. They may end in LF, CR LF or CR.
typedef struct {
    FILE *file;
    char *buffer; // the caller frees it
    size_t capacity;
    Text rest;
} Lines;

// The line has a zero in place of its end, and lasts until the next call. False after the last.
bool next_line(Lines *lines, Text *line);

// Counts what is open as `descriptor` among the inputs, if it is a file.
void remember_open_file(Cli *cli, int descriptor, const char *name);

// Counts the inputs of `other` too.
void remember_inputs_of(Cli *cli, const Cli *other);

// The name by which the file at `path` was read, or NULL if it is not an input.
const char *input_at(Cli *cli, const char *path);

// The paths of what in a folder has that ending and is not hidden, in order. "" is the
// current folder, and any ending.
Strings list_folder(Arena *arena, const char *folder, const char *ending);

// "." if it has no name.
const char *current_folder(Arena *arena);

const char *absolute_path(Arena *arena, const char *path);

bool is_folder(const char *path);

static inline bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

const char *path_in(Arena *arena, const char *folder, const char *name);

// A path up to the last dot of its file name.
Text path_without_ending(const char *path);
