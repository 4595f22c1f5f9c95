// Ending a program. Each step is a weak reference, so it costs nothing unless the program has
// asked for it.
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "host.h"

__attribute__((weak)) void __corewright_run_at_exit(void);
__attribute__((weak)) void __corewright_destruct(void); // the driver makes this
__attribute__((weak)) void _cleanup(void);              // flushes newlib's streams
#pragma weak raise

enum { SIGNAL_STATUS = 128 }; // plus the signal's number, as shells have it

void _exit(int status) {
    __corewright_halt(status);
}

void exit(int status) {
    if (__corewright_run_at_exit)
        __corewright_run_at_exit();
    if (__corewright_destruct)
        __corewright_destruct();
    if (_cleanup)
        _cleanup();
    _exit(status);
}

void abort(void) {
    if (raise)
        raise(SIGABRT);
    _exit(SIGNAL_STATUS + SIGABRT);
}

int _kill(int process, int number) {
    (void)process;
    _exit(SIGNAL_STATUS + number);
}
