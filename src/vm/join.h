// Joins a program of bytecode and its runtime into one program for the host.
#pragma once

#include "driver/build.h"
#include "vm/abi.h"

typedef enum { HOST_NONE, HOST_INTERPRET, HOST_SPECIALIZE, HOST_NATIVE } HostMode;

typedef struct {
    HostMode mode;
    Strings functions;    // to translate; none: all
    NamedValues settings; // of the machine's variables
    bool is_run;          // what is only built or disassembled may be a dump of all memory
} HostRequest;

// Gives the program the addresses of the runtime's entry points, and builds it. With a mode, the
// result is for the host, and `run_program` is a subroutine that runs it. NULL after an error.
// For a machine that is not virtual, and with no mode, this is just `build_program`.
const Build *build_hosted(Arena *arena, Diags *diags, const Machine *machine,
                          const BuildRequest *request, const HostRequest *hosting);

// On its host, a virtual machine's variables are set by the code that starts the program. This
// moves their settings to the request, and leaves the others.
void take_variable_settings(Arena *arena, const Machine *machine, NamedValues *settings,
                            HostRequest *hosting);
