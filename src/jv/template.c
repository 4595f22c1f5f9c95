#include "jv/template.h"

#include <assert.h>

#include "base/writer.h"
#include "driver/bundled.h"

const char *jv_bundled_text(const char *name) {
    const BundledFile *file = bundled_jv;
    while (file->name && strcmp(file->name, name) != 0)
        file++;
    return file->text;
}

void jv_hole(Holes *holes, const char *key, const char *format, ...) {
    va_list values;
    va_start(values, format);
    map_put(holes->arena, &holes->values, text_of(key),
            arena_vprintf(holes->arena, format, values));
    va_end(values);
}

const char *jv_java_class(const Holes *holes, const char *name) {
    return strcmp(name, map_get(&holes->values, text_of("name"))) == 0
               ? text_join(holes->arena, "java.lang.", name)
               : name;
}

// A core may be called `Double`.
static const char *with_full_names(const Holes *holes, const char *text) {
    const char *name = map_get(&holes->values, text_of("name"));
    if (!strstr(" Double Float Integer Long Math String StringBuilder System ",
                arena_printf(holes->arena, " %s ", name)))
        return text;
    Writer out = writer_in_memory(holes->arena);
    for (const char *end; *text; text = end) {
        for (end = text + 1; is_name_char(*text) && is_name_char(*end);)
            end++;
        Text word = text_between(text, end);
        write_text(&out, text_is(word, name) ? text_of(jv_java_class(holes, name)) : word);
    }
    return writer_string(&out);
}

const char *jv_fill(const Holes *holes, const char *file) {
    Writer out = writer_in_memory(holes->arena);
    const char *rest = jv_bundled_text(file);
    rest = strstr(file, ".java") ? with_full_names(holes, rest) : rest;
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
