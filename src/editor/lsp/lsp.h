// The language server. docs/editors.md says what it offers.
#pragma once

#include "editor/rpc.h"
#include "editor/workspace.h"

typedef struct {
    Disk disk;
    // Makes a bundled source a file that an editor can open, and gives its path; or NULL.
    const char *(*expose)(Arena *arena, const Source *bundled);
    Settings settings; // until the editor gives others
} LspHost;

// Serves until `exit` or the end of the input. True if the editor asked for a shutdown first.
bool lsp_serve(Arena *arena, Rpc *rpc, const LspHost *host);
