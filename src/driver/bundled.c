#include "driver/bundled.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

const char *bundled_target_text(const char *name) {
    static const char folder[] = "devices/";
    bool is_device = strncmp(name, folder, strlen(folder)) == 0;
    const BundledFile *file = is_device ? bundled_devices : bundled_targets;
    name += is_device ? strlen(folder) : 0;
    while (file->name && strcasecmp(file->name, name) != 0)
        file++;
    return file->text;
}

const char *bundled_runtime_text(const char *path) {
    const BundledFile *file = bundled_runtime;
    while (file->name && strcmp(file->name, path) != 0)
        file++;
    return file->text;
}
