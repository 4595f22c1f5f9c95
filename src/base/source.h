// Source text. All files of a run share one range of offsets, so a Span of
// eight bytes finds its file, line and column.
#pragma once

#include "base/map.h"
#include "base/vec.h"

enum { MAX_SOURCE_BYTES = 1 << 30 }; // of one file; all together may have twice that

// A zeroed span is nowhere.
typedef struct {
    uint32_t offset, length;
} Span;

typedef struct {
    const char *path;
    Text text;     // without a byte-order mark; lines end in LF or CR LF; a zero follows
    uint32_t base; // the offset of the first character
    // Offsets, filled on first need. The latter are the bytes of a character after its first.
    VEC(uint32_t) line_starts, continuations;
} Source;

typedef struct {
    char *bytes; // writable, with a zero after the last; NULL if the file could not be read
    size_t size;
    const char *problem;  // why not
    const char *identity; // equal for all paths of one file
} FileContents;

// Gives files to library code, which opens none itself.
typedef FileContents FileReader(void *context, Arena *arena, const char *path);

typedef struct {
    Arena *arena;
    FileReader *read;
    void *context;
    VEC(Source *) files;
} Sources;

// Takes over `bytes`, which must live as long as the set and have a zero after
// the last. Returns NULL and sets `*problem` if they are not text.
const Source *sources_adopt(Sources *sources, const char *path, char *bytes, size_t size,
                            const char **problem);

// Copies `text`, which is no file of the user's and so is never refused.
const Source *sources_add(Sources *sources, const char *path, const char *text);

// `name` as seen from the folder that holds the file `path`.
const char *path_beside(Arena *arena, const char *path, const char *name);

// The last part of a path.
const char *path_file_name(const char *path);

static inline Span source_span(const Source *source, const char *start, const char *end) {
    return (Span){source->base + (uint32_t)(start - source->text.start), (uint32_t)(end - start)};
}

// From the start of `first` to the end of `last`.
static inline Span span_join(Span first, Span last) {
    if (last.offset < first.offset)
        return first;
    return (Span){first.offset, last.offset + last.length - first.offset};
}

typedef struct {
    const Source *source; // NULL for a span that is nowhere
    int line, column;     // from 1; the column counts characters
    Text line_text;       // without its line end
} Location;

// The file of that path, which is read if it is not among them yet. NULL if it cannot be.
const Source *sources_find_or_read(Sources *sources, const char *path);

// The word or character at a line and a column, both from 1; nowhere if there is no such line.
Span sources_span_at(const Sources *sources, const Source *source, int line, int column);

const Source *sources_find(const Sources *sources, Span span);
Location sources_locate(const Sources *sources, Span span);
Text sources_text(const Sources *sources, Span span);
