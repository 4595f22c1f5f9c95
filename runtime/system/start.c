// Where a program starts, once the back end's own code has set up the stack and the data.
// The macros say how the program declared `main`, so that the call matches it.
#include <stdlib.h>

// The driver makes this if the program has constructors.
__attribute__((weak)) void __corewright_construct(void);

#if MAIN_RETURNS
#define MAIN_RESULT int
#define STATUS(call) (call)
#else
#define MAIN_RESULT void
#define STATUS(call) ((call), 0)
#endif

#if MAIN_PARAMETERS == 0
MAIN_RESULT main(void);
#define MAIN_ARGUMENTS
#elif MAIN_PARAMETERS == 1
MAIN_RESULT main(int count);
#define MAIN_ARGUMENTS 0
#elif MAIN_PARAMETERS == 2
MAIN_RESULT main(int count, char **arguments);
#define MAIN_ARGUMENTS 0, none
#else
MAIN_RESULT main(int count, char **arguments, char **environment);
#define MAIN_ARGUMENTS 0, none, none
#endif

_Noreturn void _start(void) {
    __attribute__((unused)) static char *none[1];
    if (__corewright_construct)
        __corewright_construct();
    exit(STATUS(main(MAIN_ARGUMENTS)));
}
