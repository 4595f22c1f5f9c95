// The state of writing the text form, and its tokens.
#pragma once

#include "ir/ssa/words.h"

typedef struct {
    Writer *out;
    Arena *arena;
    const Sources *sources;
    int address_bits;          // 0: every address shows its width
    bool *shares_name;         // by symbol; may be NULL
    int *numbers;              // by value
    VEC(const Source *) files; // that have been named
    Map debug_numbers;         // by the address of a type, a variable or a declaration
    VEC(const DebugType *) types;
    size_t variable_count, declaration_count;
} Scribe;

static inline void write_name(Writer *out, const char *name) {
    for (const char *at = name; *at; at++) {
        if (is_name_char(*at) || *at == '.' || *at == '$' || *at == '/') {
            write_char(out, *at);
        } else {
            write_char(out, '\\');
            write_hex(out, (uint8_t)*at, 2);
        }
    }
}

static inline void write_number(Scribe *s, const char *prefix, uint64_t number) {
    write_string(s->out, prefix);
    write_unsigned(s->out, number);
}

static inline void write_flag(Scribe *s, bool is_set, const char *word) {
    if (is_set) {
        write_char(s->out, ' ');
        write_string(s->out, word);
    }
}

// A file is named where it is first needed, and numbered from then on.
static inline void write_span(Scribe *s, Span span) {
    Location at = s->sources ? sources_locate(s->sources, span) : (Location){0};
    if (!at.source)
        return;
    size_t file = s->files.count;
    while (file && s->files.items[file - 1] != at.source)
        file--;
    if (file) {
        write_number(s, " !", file - 1);
    } else {
        PUSH(s->arena, s->files, at.source);
        write_string(s->out, " !=");
        write_name(s->out, at.source->path);
    }
    write_number(s, ":", (uint64_t)at.line);
    write_number(s, ":", (uint64_t)at.column);
}

// write_debug.c
void write_debug_data(Scribe *s, const DebugUnits *units);

// Of a variable or a declaration that has been written. Nothing for any other.
void write_debug_number(Scribe *s, const void *item);
