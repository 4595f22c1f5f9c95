// The core of `scanf`. newlib's brings its streams, locales and floating point along: 34 KB.
#pragma once

#include <stdarg.h>

enum { NOT_READ = -2 };

typedef struct Source Source;

struct Source {
    int (*get)(Source *source); // a byte, or EOF
    int next;                   // the same, if it has been looked at but not taken; or NOT_READ
    unsigned count;             // of the bytes taken
};

int __corewright_scan(Source *source, const char *format, va_list places);
