#include "driver/target.h"

#include "driver/bundled.h"
#include "driver/foreign.h"
#include "isa/dialect.h"

bool target_is_path(const char *target) {
    return strchr(target, '/') || ends_with_any_case(target, ".isa");
}

const Machine *target_load(Arena *arena, Diags *diags, const char *target) {
    return target_load_with(arena, diags, target, "");
}

const Machine *bundled_load_for_assembly(Arena *arena, Diags *diags, const char *name) {
    const Source *source =
        sources_add(diags->sources, text_join(arena, name, ".isa"), bundled_target_text(name));
    return machine_load_for_assembly(arena, diags, source, bundled_target_text);
}

const Machine *target_load_with(Arena *arena, Diags *diags, const char *target, const char *more) {
    const Source *source = target_is_path(target)
                               ? diags_load_source(diags, target, (Span){0}, NULL)
                               : sources_add(diags->sources, arena_printf(arena, "%s.isa", target),
                                             bundled_target_text(target));
    if (source && *more)
        source = sources_add(diags->sources, source->path,
                             arena_printf(arena, "%s\n%s", source->text.start, more));
    return source ? machine_load(arena, diags, source, bundled_target_text) : NULL;
}

// The first thing on the line that holds `at`.
static const char *line_opening(const char *text, const char *at) {
    while (at > text && at[-1] != '\n' && at[-1] != '\r')
        at--;
    while (blank_length(at))
        at += blank_length(at);
    return at;
}

bool description_is_whole(const char *text) {
    for (const char *at = text; (at = strstr(at, "machine")); at++)
        if (line_opening(text, at) == at)
            return true;
    return false;
}

bool description_owns(const char *text, ElfOwner owner) {
    for (const char *at = text; (at = strstr(at, "machine")); at++) {
        const char *start = at + strlen("machine"), *opening = line_opening(text, at);
        start += strspn(start, " \t\"");
        Text word = {start, strcspn(start, " \t\r\n;}/\"")};
        Wide number;
        if ((opening == at || strncmp(opening, "elf", 3) == 0) &&
            (owner.name ? text_is(word, owner.name)
                        : read_number(word, &number) && number == owner.number))
            return true;
    }
    return false;
}

const char *bundled_owner(ElfOwner owner) {
    const BundledFile *file = bundled_targets;
    while (file->name && !description_owns(file->text, owner))
        file++;
    return file->name;
}

static bool line_lists_endings(const char *text, const char *at) {
    at = line_opening(text, at);
    return strncmp(at, "syntax", 6) == 0 || strncmp(at, "source", 6) == 0;
}

bool description_claims(const char *text, const char *path) {
    const char *dot = strrchr(path_file_name(path), '.');
    if (!dot)
        return false;
    size_t length = strlen(dot);
    for (const char *at = text; (at = strstr(at, "\".")); at++)
        if (strncasecmp(at + 1, dot, length) == 0 && at[length + 1] == '"' &&
            line_lists_endings(text, at))
            return true;
    return false;
}

const char *bundled_target_for(const char *path) {
    const BundledFile *file = bundled_targets;
    while (file->name && !description_claims(file->text, path))
        file++;
    return file->name;
}

bool is_generic_assembly(const char *path) {
    return ends_with_any_case(path, ".s") || ends_with_any_case(path, ".asm");
}

bool is_compiled(const char *path) {
    return ends_with_any_case(path, ".ssl") || foreign_language(path);
}

bool ends_as_source(const char *path) {
    return is_generic_assembly(path) || is_compiled(path) || bundled_target_for(path) ||
           ends_with_any_case(path, ".isa") || ends_with_any_case(path, ".jv");
}

bool machine_names_ending(const Machine *machine, const char *path) {
    EACH (dialect, machine->dialects)
        EACH (ending, (*dialect)->endings)
            if (ends_with_any_case(path, *ending))
                return true;
    return false;
}

bool machine_can_take(const Machine *machine, const char *path) {
    if (is_compiled(path))
        return machine->convention != NULL;
    return is_generic_assembly(path) || machine_names_ending(machine, path);
}

const Machine *target_load_for(Arena *arena, Diags *diags, const Strings *local,
                               const char *source) {
    const char *bundled = source ? bundled_target_for(source) : NULL;
    if (local->count == 1) {
        const Machine *machine = target_load(arena, diags, local->items[0]);
        if (!machine || !bundled || machine_can_take(machine, source))
            return machine;
    }
    bool is_settled = bundled && !(local->count && is_generic_assembly(source));
    return is_settled ? target_load(arena, diags, bundled) : NULL;
}
