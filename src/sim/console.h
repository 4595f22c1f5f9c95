// The services that semantics ask of the outside world.
#pragma once

#include "sim/sim.h"

enum { MAX_INPUT_LINE = 1024 };

// Gets a copy of the program's output.
typedef void OutputListener(void *context, Text text);

typedef struct {
    Console console;
    OutputListener *listener; // may be NULL
    void *listener_context;
    bool has_open_line;  // of output
    bool awaits_input;   // the program has looked for some, and there was none
    bool has_read;       // some since the latest IR_AWAIT_INPUT
    bool follows_return; // a line has ended with CR, so a line feed belongs to it
    char line[MAX_INPUT_LINE + 1];
    size_t line_length;
    const IrFault *fault; // why the latest service failed; NULL if it was interrupted
    IrFault bad_input;
    char complaint[96];
} Terminal;

// Writes `*value` or reads into it. It has `bits` bits. Returns false if that failed, or
// if the instruction is to pause.
bool terminal_serve(Terminal *terminal, IrService service, int bits, uint64_t *value);

// Returns false if output was lost.
bool terminal_flush(Terminal *terminal);
