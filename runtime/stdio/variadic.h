#pragma once

#include <stdarg.h>

// Defines a function with unnamed arguments, and its twin that takes them as a list.
#define WITH_AND_WITHOUT_LIST(name, call, ...)                                                     \
    int v##name(__VA_ARGS__, va_list values) {                                                     \
        return call;                                                                               \
    }                                                                                              \
    int name(__VA_ARGS__, ...) {                                                                   \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        int count = call;                                                                          \
        va_end(values);                                                                            \
        return count;                                                                              \
    }
