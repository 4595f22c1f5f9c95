// Writers: how library code produces text and bytes without knowing of files.
// One with a drain streams through a small buffer; one without keeps everything.
#pragma once

#include "base/text.h"
#include "base/vec.h"

// Takes bytes away. False means that they were lost, as on a full disk.
typedef bool Drain(void *context, const char *bytes, size_t size);

typedef struct {
    Arena *arena;
    Drain *drain;
    void *context;
    VEC(char) buffer;
    uint64_t drained; // bytes that have left the buffer
    bool has_failed;  // the drain refused; all that follows is dropped
} Writer;

// A finished text, for the caller to save under this name.
typedef struct {
    const char *name, *text;
} GeneratedFile;

typedef VEC(GeneratedFile) GeneratedFiles;

static inline Writer writer_in_memory(Arena *arena) {
    return (Writer){.arena = arena};
}

Writer writer_streaming(Arena *arena, Drain *drain, void *context);

// Returns false if any byte so far was lost.
bool writer_flush(Writer *out);

// What an in-memory writer holds, with a zero after it. Valid until the next write.
const char *writer_string(Writer *out);

static inline uint64_t writer_position(const Writer *out) {
    return out->drained + out->buffer.count;
}

void writer_make_room(Writer *out, size_t size);

// Appends `size` bytes, which the caller must fill at once.
static inline char *writer_claim(Writer *out, size_t size) {
    if (out->buffer.count + size >= out->buffer.capacity)
        writer_make_room(out, size);
    out->buffer.count += size;
    return out->buffer.items + out->buffer.count - size;
}

static inline void write_char(Writer *out, char c) {
    *writer_claim(out, 1) = c;
}

static inline void write_text(Writer *out, Text text) {
    if (text.length)
        memcpy(writer_claim(out, text.length), text.start, text.length);
}

static inline void write_string(Writer *out, const char *string) {
    write_text(out, text_of(string));
}

void write_format(Writer *out, const char *format, ...) PRINTF_LIKE(2, 3);

// With a blank for each tab and `?` for any other control character.
void write_printable(Writer *out, Text text);

// Blanks up to `position`, as given by writer_position; none if it is passed.
void write_padding(Writer *out, uint64_t position);

// These are several times faster than write_format. `digits` is the least number to write.
void write_hex(Writer *out, uint64_t value, int digits);
void write_lower_hex(Writer *out, uint64_t value, int digits);
void write_octal(Writer *out, uint64_t value, int digits);
void write_binary(Writer *out, uint64_t value, int digits);
void write_unsigned(Writer *out, uint64_t value);
void write_signed(Writer *out, int64_t value);
