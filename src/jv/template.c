#include "jv/template.h"

#include <assert.h>

#include "jv/front.h"

void jv_hole(Holes *holes, const char *key, const char *format, ...) {
    va_list values;
    va_start(values, format);
    map_put(holes->arena, &holes->values, text_of(key),
            arena_vprintf(holes->arena, format, values));
    va_end(values);
}

const char *jv_fill(const Holes *holes, const char *file) {
    Writer out = writer_in_memory(holes->arena);
    const char *rest = jv_bundled_text(file);
    for (const char *hole; (hole = strstr(rest, "${"));) {
        write_text(&out, text_between(rest, hole));
        rest = strchr(hole, '}') + 1;
        const char *value = map_get(&holes->values, text_between(hole + 2, rest - 1));
        assert(value);
        write_string(&out, value);
    }
    write_string(&out, rest);
    return writer_string(&out);
}
