#include "cli/host/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "jv/device.h"

static const char *remember(Cli *cli, const struct stat *status, const char *path) {
    const char *identity = file_identity(cli->arena, status);
    if (S_ISREG(status->st_mode))
        map_put(cli->arena, &cli->inputs, text_of(identity), text_copy(cli->arena, text_of(path)));
    return identity;
}

FileContents read_file(void *context, Arena *arena, const char *path) {
    if (jv_names_device(path))
        return jv_read_device(arena, &((Cli *)context)->diags, path);
    int descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (descriptor < 0)
        return (FileContents){.problem = strerror(errno)};
    struct stat status = {0};
    fstat(descriptor, &status);
    FileContents file = file_read_open(arena, descriptor, &status);
    file.identity = remember(context, &status, path);
    close(descriptor);
    return file;
}

FileContents peek_at_bytes(Arena *arena, const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? file_read(arena, path)
                                                               : (FileContents){0};
}

const char *peek_at_file(Arena *arena, const char *path) {
    FileContents file = peek_at_bytes(arena, path);
    return file.bytes ? file.bytes : "";
}

bool next_line(Lines *lines, Text *line) {
    while (!lines->rest.length) {
        clearerr(lines->file);
        ssize_t length = getline(&lines->buffer, &lines->capacity, lines->file);
        if (length < 0 && !(ferror(lines->file) && errno == EINTR))
            return false;
        lines->rest = (Text){lines->buffer, (size_t)MAX(length, 0)};
    }
    char *start = (char *)lines->rest.start, *last = start + lines->rest.length, *end = start;
    while (end < last && *end != '\r' && *end != '\n')
        end++;
    lines->rest = text_between(end + (end < last) + (end[0] == '\r' && end[1] == '\n'), last);
    *end = '\0';
    *line = text_between(start, end);
    return true;
}

void remember_open_file(Cli *cli, int descriptor, const char *name) {
    struct stat status;
    if (fstat(descriptor, &status) == 0)
        remember(cli, &status, name);
}

void remember_inputs_of(Cli *cli, const Cli *other) {
    for (size_t i = 0; i < other->inputs.capacity; i++) {
        const MapEntry *entry = &other->inputs.entries[i];
        if (entry->value && !map_get(&cli->inputs, entry->key))
            map_put(cli->arena, &cli->inputs, text_of(text_copy(cli->arena, entry->key)),
                    text_copy(cli->arena, text_of(entry->value)));
    }
}

const char *input_at(Cli *cli, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return map_get(&cli->inputs, text_of(file_identity(cli->arena, &status)));
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Strings list_folder(Arena *arena, const char *folder, const char *ending) {
    Strings paths = {0};
    DIR *entries = opendir(*folder ? folder : ".");
    if (!entries)
        return paths;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.' && ends_with_any_case(entry->d_name, ending))
            PUSH(arena, paths, path_in(arena, folder, entry->d_name));
    closedir(entries);
    if (paths.count)
        qsort(paths.items, paths.count, sizeof *paths.items, compare_paths);
    return paths;
}

const char *current_folder(Arena *arena) {
    const char *path = getcwd(arena_alloc(arena, PATH_MAX), PATH_MAX);
    return path ? path : ".";
}

const char *absolute_path(Arena *arena, const char *path) {
    return *path == '/' ? path : path_in(arena, current_folder(arena), path);
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_in(Arena *arena, const char *folder, const char *name) {
    return arena_printf(arena, "%s%s%s", folder, *path_file_name(folder) ? "/" : "", name);
}

Text path_without_ending(const char *path) {
    const char *name = path_file_name(path), *dot = strrchr(name, '.');
    return dot && dot > name ? text_between(path, dot) : text_of(path);
}
