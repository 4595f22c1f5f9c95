// One input of the fuzzer. Its last byte chooses a machine or a format, and the rest is a file.
#pragma once

#include "driver/build.h"

enum { MOST_STEPS = 2000 };

typedef struct {
    Arena *arena; // freed after the trial
    Sources sources;
    Diags diags;
    Text file; // has any name that starts with `T.`
    const Machine *machine;
    const Program *program; // for that machine, from a fixed source `P.ssl`
    unsigned variant;       // what is left of the last byte after choosing the machine
    Writer out;
} Trial;

typedef void Subject(Trial *t);

// files.c
Subject try_description, try_assembly, try_ssl, try_ssa, try_object, try_image, try_javaverilog;

// conversations.c
Subject try_trace, try_debugger, try_debug_adapter, try_language_server;
