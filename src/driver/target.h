// Finding the machine that a file is meant for.
#pragma once

#include "isa/machine.h"
#include "object/elf.h"

// Whether `-t` means a file by this, rather than a bundled name.
bool target_is_path(const char *target);

// Loads a bundled target that exists, or a file. Returns NULL if it reported an error.
const Machine *target_load(Arena *arena, Diags *diags, const char *target);

// The same, with more declarations at its end.
const Machine *target_load_with(Arena *arena, Diags *diags, const char *target, const char *more);

// A bundled target, perhaps without its semantics: see `machine_load_for_assembly`.
const Machine *bundled_load_for_assembly(Arena *arena, Diags *diags, const char *name);

// Loads the machine that a source is for, given the whole descriptions in its folder. `source` may
// be NULL. Returns NULL after an error, and also without one if they do not settle it.
const Machine *target_load_for(Arena *arena, Diags *diags, const Strings *local,
                               const char *source);

// Whether the text of a description names the ending of `path` as that of a source.
// It is only searched, since loading every candidate would slow each start.
bool description_claims(const char *text, const char *path);

// Whether a line of the text starts with `machine`.
bool description_is_whole(const char *text);

// Whether the text has `machine` with the owner's name or, if it has none, its number.
bool description_owns(const char *text, ElfOwner owner);

// The name of the bundled target that owns such an ELF file, or NULL.
const char *bundled_owner(ElfOwner owner);

// The name of the bundled target that claims the ending of `path`, or NULL.
const char *bundled_target_for(const char *path);

// Whether `path` ends as assembly does for any machine: `.s` or `.asm`.
bool is_generic_assembly(const char *path);

// Whether `path` is in a language that is compiled.
bool is_compiled(const char *path);

// Whether `path` ends as a description or a program does, whatever the machine.
bool ends_as_source(const char *path);

// Whether one of the machine's dialects names the ending of `path`.
bool machine_names_ending(const Machine *machine, const char *path);

// Whether the machine has a use for a source that some other target claims.
bool machine_can_take(const Machine *machine, const char *path);
