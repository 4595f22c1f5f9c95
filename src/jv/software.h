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

// The words that a channel's window takes in the OpenCL kernel's `vars`.
static inline int jv_window_words(const Channel *channel) {
    return channel->window * (channel->element->bits > 32 ? 2 : 1);
}
