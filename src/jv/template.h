// The files of src/jv/text/. Those that end in `.in` have holes, which are written `${key}`.
#pragma once

#include "base/map.h"

const char *jv_bundled_text(const char *name);

typedef struct {
    Arena *arena;
    Map values;
} Holes;

void jv_hole(Holes *holes, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);

// Every hole of the file must have a value.
const char *jv_fill(const Holes *holes, const char *file);

// How Java code names a class of `java.lang`, which the core of the hole `name` may hide.
const char *jv_java_class(const Holes *holes, const char *name);
