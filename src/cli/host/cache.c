#include "cli/host/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "cli/host/input.h"
#include "cli/host/output.h"
#include "cli/host/system.h"

static const char *cache_folder(Arena *arena) {
    const char *own = setting_or("COREWRIGHT_CACHE", NULL), *home = setting_or("HOME", NULL);
    const char *common = setting_or("XDG_CACHE_HOME", "");
    if (own)
        return absolute_path(arena, own);
    if (*common == '/')
        return path_in(arena, common, "corewright");
    return home ? path_in(arena, home, ".cache/corewright") : NULL;
}

static bool report_failure(Diags *diags, const char *path) {
    diag_error(diags, (Span){0}, "cannot write `%s` in the cache: %s", path, strerror(errno));
    diag_note(diags, (Span){0}, "COREWRIGHT_CACHE can name another folder for it");
    return false;
}

static bool fill_entry(Cli *cli, Diags *diags, const char *path, CacheFiller *fill, void *context) {
    const char *folder = path_beside(cli->arena, path, "");
    const char *draft = text_join(cli->arena, path, ".draft");
    // Tools inherit the lock, so one that outlives a killed build keeps others off the draft.
    int lock = make_folders(cli->arena, folder, &(Strings){0}) ? open(folder, O_RDONLY) : -1;
    bool is_done = (lock >= 0 && flock(lock, LOCK_EX) == 0) || report_failure(diags, folder);
    if (is_done && access(path, F_OK) != 0)
        is_done = fill(context, draft) && (rename(draft, path) == 0 || report_failure(diags, path));
    flock(lock, LOCK_UN);
    close(lock);
    return is_done;
}

const char *cache_entry(Cli *cli, Diags *diags, const char *name, CacheFiller *fill,
                        void *context) {
    const char *folder = cache_folder(cli->arena);
    if (!folder) {
        diag_error(diags, (Span){0}, "there is no folder for the cache; set COREWRIGHT_CACHE");
        return NULL;
    }
    const char *path = path_in(cli->arena, folder, name);
    return access(path, F_OK) == 0 || fill_entry(cli, diags, path, fill, context) ? path : NULL;
}

bool cache_has(Cli *cli, const char *name) {
    const char *folder = cache_folder(cli->arena);
    return folder && access(path_in(cli->arena, folder, name), F_OK) == 0;
}

bool cache_add(Cli *cli, Diags *diags, const char *name, Text contents) {
    const char *path = path_in(cli->arena, cache_folder(cli->arena), name);
    const char *draft = text_join(cli->arena, path, ".draft");
    return cache_write(cli, diags, draft, contents) &&
           (rename(draft, path) == 0 || report_failure(diags, path));
}

bool cache_make_folder(Cli *cli, Diags *diags, const char *path) {
    return make_folders(cli->arena, path, &(Strings){0}) || report_failure(diags, path);
}

bool cache_write(Cli *cli, Diags *diags, const char *path, Text contents) {
    if (!cache_make_folder(cli, diags, path_beside(cli->arena, path, "")))
        return false;
    FILE *file = fopen(path, "we");
    if (!file)
        return report_failure(diags, path);
    bool is_whole = fwrite(contents.start, 1, contents.length, file) == contents.length;
    return (fclose(file) == 0 && is_whole) || report_failure(diags, path);
}

void cache_show_progress(Cli *cli, const char *step) {
    if (!cli->err.drain || !isatty(STDERR_FILENO))
        return;
    write_format(&cli->err, "\r\033[K%s", step ? step : "");
    writer_flush(&cli->err);
}

// FNV-1a's step, with the high bits folded back in.
static uint64_t key_with(uint64_t key, uint64_t value) {
    key = (key ^ value) * 0x100000001b3;
    return key ^ key >> 32;
}

uint64_t key_with_text(uint64_t key, const char *text) {
    while (*text)
        key = key_with(key, (unsigned char)*text++);
    return key_with(key, 0x100);
}

uint64_t key_with_file(uint64_t key, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    key = key_with(key_with(key, (uint64_t)status.st_size), (uint64_t)status.st_mtim.tv_sec);
    return key_with(key, (uint64_t)status.st_mtim.tv_nsec);
}

uint64_t key_with_program(Arena *arena, uint64_t key, const char *name) {
    const char *folders = strchr(name, '/') ? NULL : getenv("PATH");
    while (folders && *folders) {
        Text folder = {folders, strcspn(folders, ":")};
        const char *path = path_in(arena, text_copy(arena, folder), name);
        if (access(path, X_OK) == 0)
            return key_with_file(key, path);
        folders += folder.length + (folders[folder.length] == ':');
    }
    return key_with_file(key, name);
}
