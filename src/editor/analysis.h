// One pass of the real tools over the workspace's text. Nothing is kept from pass to pass, so an
// editor is told just what the command line would tell.
#pragma once

#include "driver/build.h"
#include "editor/workspace.h"

typedef enum {
    TEXT_OTHER, // it is not checked
    TEXT_DESCRIPTION,
    TEXT_ASSEMBLY,
    TEXT_SSL,
    TEXT_JAVAVERILOG,
} TextKind;

// A source whose path is not absolute is a bundled one.
typedef struct {
    Arena *arena; // holds all of it
    const Workspace *workspace;
    const char *root;
    TextKind kind;
    Sources sources;
    Diags diags;
    Map files;              // the FileContents of each path that was asked for, even in vain
    const Machine *machine; // NULL if there is none, or it has errors
    AsmOutline outline;     // only assembly has more than its `names`
} Analysis;

Analysis *analysis_new(Arena *parent, const Workspace *workspace, const char *root);

static inline void analysis_free(Analysis *analysis) {
    arena_free(analysis->arena);
}

// Each analysis is for one of these four.
void analysis_check(Analysis *analysis);

// Fills the outline for a byte of a file that the root is or includes.
void analysis_inquire(Analysis *analysis, const char *path, size_t offset);

// Builds a whole program, with all that a debugger needs. NULL if it reported why not.
const Build *analysis_build(Analysis *analysis);

// Only finds and loads the machine.
void analysis_load_machine(Analysis *analysis);

// A source with the text of a file, or NULL.
const Source *analysis_source(Analysis *analysis, const char *path);
