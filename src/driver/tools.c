#include "driver/tools.h"

void add_arguments(Arena *arena, Strings *arguments, ...) {
    va_list values;
    va_start(values, arguments);
    for (const char *argument; (argument = va_arg(values, const char *));)
        PUSH(arena, *arguments, argument);
    va_end(values);
}

void add_all_arguments(Arena *arena, Strings *arguments, const Strings *more) {
    EACH (argument, *more)
        PUSH(arena, *arguments, *argument);
}
