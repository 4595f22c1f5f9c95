#include "base/source.h"

#include <assert.h>

#include "base/search.h"

static const char *why_not_text(const char *bytes, size_t size) {
    if (size > MAX_SOURCE_BYTES)
        return "it is larger than 1 GiB";
    if (size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2)))
        return "it is saved as UTF-16; save it as UTF-8";
    if (memchr(bytes, 0, size))
        return "it holds zero bytes, so it is binary or UTF-16; source must be UTF-8 text";
    return NULL;
}

static Text normalize(char *bytes, size_t size) {
    char *end = bytes + size;
    if (size >= 3 && !memcmp(bytes, "\xEF\xBB\xBF", 3))
        bytes += 3;
    if (end > bytes && end[-1] == '\x1A') // the end-of-file mark of DOS editors
        *--end = '\0';
    for (char *at = bytes; (at = strchr(at, '\r')); at++)
        if (at[1] != '\n')
            *at = '\n';
    return text_between(bytes, end);
}

static size_t next_base(const Sources *sources) {
    const Source *last = sources->files.count ? LAST(sources->files) : NULL;
    return last ? last->base + last->text.length + 1 : 1;
}

static const Source *append(Sources *sources, const char *path, char *bytes, size_t size) {
    assert(next_base(sources) + size <= UINT32_MAX);
    Source *source = CLONE(sources->arena, Source, .path = path, .text = normalize(bytes, size),
                           .base = (uint32_t)next_base(sources));
    PUSH(sources->arena, sources->files, source);
    return source;
}

const Source *sources_adopt(Sources *sources, const char *path, char *bytes, size_t size,
                            const char **problem) {
    *problem = next_base(sources) + size > (size_t)MAX_SOURCE_BYTES * 2
                   ? "the source files together are larger than 2 GiB"
                   : why_not_text(bytes, size);
    return *problem ? NULL : append(sources, path, bytes, size);
}

const Source *sources_add(Sources *sources, const char *path, const char *text) {
    return append(sources, path, text_copy(sources->arena, text_of(text)), strlen(text));
}

const char *path_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_beside(Arena *arena, const char *path, const char *name) {
    Text folder = text_between(path, name[0] == '/' ? path : path_file_name(path));
    return arena_printf(arena, "%.*s%s", TEXT_ARGS(folder), name);
}

const Source *sources_find(const Sources *sources, Span span) {
    if (!span.offset)
        return NULL;
    Source *const *files = sources->files.items;
    size_t started = COUNT_WHILE(i, sources->files.count, files[i]->base <= span.offset);
    return started ? files[started - 1] : NULL;
}

static void index_lines(Arena *arena, Source *source) {
    const char *text = source->text.start;
    PUSH(arena, source->line_starts, 0);
    for (const char *at = text; (at = strchr(at, '\n'));)
        PUSH(arena, source->line_starts, (uint32_t)(++at - text));
    for (uint32_t i = 0; i < source->text.length; i++)
        for (size_t rest = text[i] & 0x80 ? character_length(text + i) - 1 : 0; rest; rest--)
            PUSH(arena, source->continuations, ++i);
}

// Without its line end. This and `characters_before` avoid a walk: a generated file may be one
// line.
static Text line_at(const Source *source, size_t index) {
    size_t start = source->line_starts.items[index];
    size_t end = index + 1 < source->line_starts.count ? source->line_starts.items[index + 1] - 1
                                                       : source->text.length;
    end -= end > start && source->text.start[end - 1] == '\r';
    return (Text){source->text.start + start, end - start};
}

static size_t characters_before(const Source *source, uint32_t offset) {
    return offset -
           COUNT_WHILE(i, source->continuations.count, source->continuations.items[i] < offset);
}

Location sources_locate(const Sources *sources, Span span) {
    Source *source = (Source *)sources_find(sources, span);
    if (!source)
        return (Location){0};
    if (!source->line_starts.count)
        index_lines(sources->arena, source);
    uint32_t offset = span.offset - source->base;
    const uint32_t *starts = source->line_starts.items;
    size_t line = COUNT_WHILE(i, source->line_starts.count, starts[i] <= offset);
    size_t column = characters_before(source, offset) - characters_before(source, starts[line - 1]);
    return (Location){source, (int)line, (int)column + 1, line_at(source, line - 1)};
}

const Source *sources_find_or_read(Sources *sources, const char *path) {
    EACH (source, sources->files)
        if (strcmp((*source)->path, path) == 0)
            return *source;
    FileContents file = {0};
    if (sources->read)
        file = sources->read(sources->context, sources->arena, path);
    return file.bytes ? sources_adopt(sources, path, file.bytes, file.size, &file.problem) : NULL;
}

Span sources_span_at(const Sources *sources, const Source *source, int line, int column) {
    if (!source->line_starts.count)
        index_lines(sources->arena, (Source *)source);
    if (line < 1 || (size_t)line > source->line_starts.count)
        return (Span){0};
    const char *start = source->text.start + source->line_starts.items[line - 1];
    for (; column > 1 && *start && *start != '\n'; column--)
        start += character_length(start);
    const char *end = start;
    while (is_name_char(*end))
        end++;
    return source_span(source, start, end > start || !*end ? end : end + 1);
}

Text sources_text(const Sources *sources, Span span) {
    const Source *source = sources_find(sources, span);
    if (!source)
        return text_of("");
    size_t start = span.offset - source->base;
    return (Text){source->text.start + start, MIN(span.length, source->text.length - start)};
}
