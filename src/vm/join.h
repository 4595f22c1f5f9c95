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
const Build *build_hosted(Arena *arena, Diags *diags, const Machine *machine,
                          const BuildRequest *request, const HostRequest *hosting);

// A ProgramBuilder for any machine: a virtual one's program gets its runtime's addresses.
ProgramBuilder build_to_run;

const Variable *find_variable_named(const Machine *machine, const char *name);
