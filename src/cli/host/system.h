// Small facts about the host, and its temporary folders.
#pragma once

#include "base/text.h"

// A variable of the environment, or `otherwise` if it is unset or empty.
const char *setting_or(const char *variable, const char *otherwise);

size_t count_cores(void);

// From some fixed moment.
double seconds_now(void);

// For `mkstemp` or `mkdtemp`.
char *temporary_pattern(Arena *arena);

// With all that is in it.
void remove_folder(const char *path);
