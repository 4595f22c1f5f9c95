// The writers of a core as software.
#pragma once

#include "jv/program.h"

typedef struct {
    const char *source, *header;
} JvCFiles;

// `hardware` is the same core without `--ieee` and `--check`: what the driver finds on the bus.
JvCFiles jv_write_c(Arena *arena, const JvProgram *program, const JvProgram *hardware);
const char *jv_write_java(Arena *arena, const JvProgram *program);
const char *jv_write_opencl(Arena *arena, const JvProgram *hardware);

// Any other name is changed where it has to be, but Java's class and C's calls are named after the
// core.
bool jv_can_name_core(Arena *arena, const char *name);

// The C type of a core: its name, unless C has another meaning for that.
const char *jv_c_type_name(Arena *arena, const char *name);

// The words of the kernel's `vars` that come before the window of that channel; with the count of
// channels, before the links.
uint32_t jv_words_before(const JvProgram *hardware, size_t channel);
