#include "object/unit.h"

#include <stdlib.h>

const char *section_table(const char *name) {
    static const char *const tables[] = {".init_array", ".fini_array"};
    for (size_t i = 0; i < COUNT(tables); i++)
        if (section_goes_with(name, tables[i]))
            return tables[i];
    return NULL;
}

uint64_t section_priority(const char *name) {
    const char *dot = strchr(name + 1, '.');
    return dot ? strtoull(dot + 1, NULL, 10) : UINT64_MAX;
}
