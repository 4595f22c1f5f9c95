// Other programs, such as clang. Library code starts no process, so its caller lends it these.
#pragma once

#include "base/diag.h"

typedef struct {
    Strings arguments;    // the first is the program: a path, or a name to look for
    const char *variable; // `NAME=VALUE`, added to its environment; may be NULL
    Text input;
    const char *folder_option; // not NULL: it is added, with a folder that lasts for this run

    // What came of it. A zero follows each text.
    const char *problem; // why it did not start or did not end by itself; else NULL
    bool is_missing;     // there is no such program
    bool has_crashed;
    int status;
    Text output, messages;
} ToolRun;

static inline bool tool_has_succeeded(const ToolRun *run) {
    return !run->problem && !run->status;
}

typedef struct Tools Tools;

struct Tools {
    // Runs them all, several at once, and waits for them. Skips those without arguments.
    void (*run)(Arena *arena, ToolRun *runs, size_t count);
    // Passes text on to the user as it is.
    void (*show)(void *context, Text messages);
    void *context;
    const char *clang, *translator; // the latter is corewright-llvm
    // Adds rustc, and the options with which it finds `core` for a target. False after an error.
    bool (*add_rustc)(const Tools *tools, Diags *diags, const char *target, Strings *arguments);
};

// Adds the arguments up to a NULL.
void add_arguments(Arena *arena, Strings *arguments, ...) __attribute__((sentinel));
void add_all_arguments(Arena *arena, Strings *arguments, const Strings *more);
