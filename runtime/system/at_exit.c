// The functions that `exit` calls, without the heap and the reentrancy that newlib's need.
#include <stdlib.h>

enum { MAX_HANDLERS = 32 }; // what C promises

static void (*handlers[MAX_HANDLERS])(void);
static unsigned count;

int atexit(void (*handler)(void)) {
    if (count == MAX_HANDLERS)
        return -1;
    handlers[count++] = handler;
    return 0;
}

void __corewright_run_at_exit(void) {
    while (count)
        handlers[--count]();
}
