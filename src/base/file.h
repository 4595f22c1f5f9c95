// Reading a whole file, for the edges of the program. The stages are lent a FileReader instead.
#pragma once

#include <sys/stat.h>

#include "base/source.h"

// With the file's identity. `status` is that of the descriptor.
FileContents file_read_open(Arena *arena, int descriptor, const struct stat *status);

FileContents file_read(Arena *arena, const char *path);

const char *file_identity(Arena *arena, const struct stat *status);
