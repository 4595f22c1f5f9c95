// The debug adapter: the debugger, for an editor that speaks the Debug Adapter Protocol.
#pragma once

#include "debug/debugger.h"
#include "editor/rpc.h"

typedef struct {
    const char *folder; // that relative paths start from; NULL: the host's own
    Strings arguments;  // as `corewright debug` takes them
    DebuggerOptions options;
} Launch;

// Builds a program. Gives NULL if that failed. Either way it writes its messages, and settles the
// folder.
typedef Debugger *Launcher(void *context, Launch *launch, Writer *messages);

// Serves until the editor disconnects or the input ends.
void dap_serve(Arena *arena, Rpc *rpc, Launcher *launch, void *context);
