// What a file holds, going by a format's name or by its ending: an image, ELF, or a report.
#pragma once

#include "isa/products.h"
#include "object/layout.h"

typedef enum {
    FILE_UNKNOWN,
    FILE_IMAGE,
    FILE_ASSEMBLY, // what a compiler made
    FILE_DISASSEMBLY,
    FILE_LISTING,
    FILE_SYMBOLS,
    FILE_MAP,
    FILE_LOG,
    FILE_OBJECT,
    FILE_EXECUTABLE,
    FILE_KIND_COUNT
} FileKind;

typedef struct {
    FileKind kind;
    Layout layout;        // of an image
    const Memory *memory; // that an image is of; NULL: none is named
} FileType;

static inline bool file_type_is_elf(const FileType *type) {
    return type->kind == FILE_OBJECT || type->kind == FILE_EXECUTABLE;
}

FileType file_type_named(const char *name);
const char *file_type_name(const FileType *type);

// The names of all formats and reports.
Strings file_type_names(Arena *arena);

// The description's `files` come before the usual endings.
FileType file_type_of_output(const Machine *machine, const char *path);

// FILE_IMAGE, one of ELF, or FILE_UNKNOWN for a source. `text` is how the file starts.
FileType file_type_of_input(const Machine *machine, const char *path, const char *text);

// Whether text starts as our listings do, so that one is not taken for the source that it shows.
bool is_listing(const char *text);

// The same for an image in the format `c`.
bool is_c_array(const char *text);

// What a line of a description's `files` asks for.
FileType file_type_of_product(const Machine *machine, const Product *product);

// The ending that such a file has unless a description says otherwise.
const char *file_type_ending(Arena *arena, const Machine *machine, const FileType *type);

// The description's `files`, or the usual ones if it names none.
const Product *machine_by_products(const Machine *machine, size_t *count);
