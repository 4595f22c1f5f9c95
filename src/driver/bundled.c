#include "driver/bundled.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

static bool take_folder(const char **name, const char *folder) {
    bool is_inside = strncmp(*name, folder, strlen(folder)) == 0;
    *name += is_inside ? strlen(folder) : 0;
    return is_inside;
}

const char *bundled_target_text(const char *name) {
    const BundledFile *file = take_folder(&name, "devices/") ? bundled_devices
                              : take_folder(&name, "parts/") ? bundled_parts
                                                             : bundled_targets;
    while (file->name && strcasecmp(file->name, name) != 0)
        file++;
    return file->text;
}

const char *bundled_text(const BundledFile *files, const char *name) {
    while (files->name && strcmp(files->name, name) != 0)
        files++;
    return files->text;
}
