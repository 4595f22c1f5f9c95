// The scanf family. src/driver/runtime/formats.c lists these functions, to find their formats.
#include <stdio.h>

#include "scan.h"
#include "variadic.h"

typedef struct {
    Source source;
    FILE *stream;
} StreamSource;

typedef struct {
    Source source;
    const char *text;
} TextSource;

static int get_from_stream(Source *source) {
    return fgetc(((StreamSource *)source)->stream);
}

static int get_from_text(Source *source) {
    unsigned char byte = ((TextSource *)source)->text[source->count];
    return byte ? byte : EOF;
}

static int scan_stream(FILE *stream, const char *format, va_list places) {
    StreamSource from = {{get_from_stream, NOT_READ}, stream};
    int count = __corewright_scan(&from.source, format, places);
    if (from.source.next >= 0)
        (void)ungetc(from.source.next, stream);
    return count;
}

static int scan_text(const char *text, const char *format, va_list places) {
    TextSource from = {{get_from_text, NOT_READ}, text};
    return __corewright_scan(&from.source, format, places);
}

WITH_AND_WITHOUT_LIST(scanf, scan_stream(stdin, format, values), const char *format)
WITH_AND_WITHOUT_LIST(fscanf, scan_stream(stream, format, values), FILE *stream, const char *format)
WITH_AND_WITHOUT_LIST(sscanf, scan_text(text, format, values), const char *text, const char *format)

// newlib's own code, such as that of `tzset`, reads with this.
int siscanf(const char *text, const char *format, ...) __attribute__((alias("sscanf")));
